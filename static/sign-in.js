// Leads a plain address, such as /skills, to the signed-in one. Unlike a cookie, localStorage is kept apart by port.
{
  const { root, signedOut } = document.documentElement.dataset;
  const known = localStorage.getItem("root");
  const [, given, path] = location.pathname.match(/^(\/[0-9a-f]{32}(?=\/|$))?(.*)/);
  if (root) localStorage.setItem("root", root);
  else if (signedOut !== undefined && known && known !== given) location.replace(known + (path || "/") + location.search + location.hash);
}
