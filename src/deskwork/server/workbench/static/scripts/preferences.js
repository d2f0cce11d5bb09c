// Language, theme and time zone.
import { on } from "./page.js";

const remember = (name, value) => (document.cookie = `deskwork-${name}=${value}; path=/; max-age=31536000; samesite=lax`);

on("click", "[data-language]", (button) => {
  remember("language", button.dataset.language);
  location.reload();
});

on("click", "[data-switch-theme]", () => {
  const { dataset } = document.documentElement;
  const isDark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  remember("theme", (dataset.theme = isDark ? "light" : "dark"));
});

for (const field of document.getElementsByName("behind")) field.value = new Date().getTimezoneOffset();
