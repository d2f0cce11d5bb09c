// A sign-in link carries its token after the #, which a browser sends to no server and writes in no log.
const form = document.getElementById("sign-in");
const isOwnPage = location.pathname === "/sign-in";
const REMEMBERED = 15 * 60 * 1000;

function useLink() {
  if (!isOwnPage || !location.hash || location.hash === "#main") return;
  form.elements.token.value = decodeURIComponent(location.hash.slice(1));
  history.replaceState(null, "", location.pathname);
  form.requestSubmit();
}

if (form) {
  // The link may be opened in another tab than the page that asked for it.
  if (!isOwnPage) localStorage.setItem("asked", JSON.stringify({ address: location.href, at: Date.now() }));
  form.addEventListener("sent", () => {
    const asked = JSON.parse(localStorage.getItem("asked"));
    localStorage.removeItem("asked");
    if (isOwnPage) location.replace(asked && Date.now() - asked.at < REMEMBERED ? asked.address : "/");
    else location.reload();
  });
  addEventListener("hashchange", useLink);
  useLink();
}
