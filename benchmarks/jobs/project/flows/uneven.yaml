steps:
  a: {agent: writer, task: Take 4 s.}
  b: {agent: writer, task: Take 1 s., needs: [a]}
  c: {agent: writer, task: Take 0.5 s.}
  d: {agent: writer, task: Take 4 s., needs: [c]}
  e: {agent: writer, task: Take 0.25 s., needs: [d]}
  f: {agent: writer, task: Take 0 s., needs: [b, e]}
