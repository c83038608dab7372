// Calling the server. The token lives in this tab alone and no cookie is used, so other sites cannot ride on it.

const HERE = location.origin + location.pathname;

export const session = { user: "", projects: [] };
export const hasToken = () => Boolean(sessionStorage.token);
export const mayWrite = (name) => session.projects.some((each) => each.name === name && each.right !== "read");

export function useToken(token) {
  if (token) sessionStorage.token = token;
  else sessionStorage.removeItem("token");
}

export const get = (path, parameters = {}) => call("GET", `${path}?${query(parameters)}`);
export const query = (parameters) => new URLSearchParams(Object.entries(parameters).filter(([, value]) => value));

export async function call(method, path, body) {
  const headers = hasToken() ? { Authorization: `Bearer ${sessionStorage.token}` } : {};
  if (body) headers["Content-Type"] = "application/json";
  const reply = await fetch(path, { method, headers, body: body && JSON.stringify(body) }).catch(() => {
    throw new Error("The server does not answer.");
  });
  const content = await reply.json().catch(() => ({}));
  if (reply.ok) return content;
  throw Object.assign(new Error(content.error ?? `The server answered ${reply.status}.`), { status: reply.status });
}

/** A function that leaves for the provider, or null if the server has none. */
export async function providerSignIn() {
  try {
    const { url, state, verifier } = await get("auth/start", { redirect_uri: HERE });
    return () => {
      sessionStorage.signIn = JSON.stringify({ state, verifier, hash: location.hash });
      location.assign(url);
    };
  } catch (error) {
    if (error.status === 404) return null;
    return () => Promise.reject(error);
  }
}

/** Finish a sign-in if the provider has just sent the browser back. */
export async function finishSignIn() {
  const returned = new URLSearchParams(location.search);
  if (!returned.has("code") && !returned.has("error")) return;
  const { state, verifier, hash } = JSON.parse(sessionStorage.signIn ?? "{}");
  sessionStorage.removeItem("signIn");
  history.replaceState(null, "", HERE + (hash ?? ""));
  if (returned.has("error")) throw new Error("The provider did not sign you in.");
  if (!state || returned.get("state") !== state) throw new Error("That sign-in was not started here. Try again.");
  useToken((await call("POST", "auth/finish", { code: returned.get("code"), verifier, redirect_uri: HERE })).token);
}
