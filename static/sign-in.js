// Leads a plain address, such as /skills, to the signed-in one, whose root is a slash and the token.
// Unlike a cookie, localStorage is kept apart by port.
{
  const { root, signedOut } = document.documentElement.dataset;
  if (root) localStorage.setItem("root", root);
  else if (signedOut !== undefined) retryWithKnownRoot();

  function retryWithKnownRoot() {
    const knownRoot = localStorage.getItem("root");
    const givenRoot = location.pathname.match(/^\/[0-9a-f]{32}(?=\/|$)/)?.[0] ?? "";
    if (!knownRoot || knownRoot === givenRoot) return;
    const path = location.pathname.slice(givenRoot.length) || "/";
    location.replace(knownRoot + path + location.search + location.hash);
  }
}
