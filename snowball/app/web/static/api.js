// Talking to the server, which holds the game.

const RETRY_MS = 1000;

async function call(path, options) {
  const response = await fetch(`/api/${path}`, options).catch(() => {
    throw new Error("The server has stopped. Run snowball play again.", { cause: "No connection" });
  });
  if (response.ok) return response;
  const { error } = await response.json().catch(() => ({ error: response.statusText }));
  throw new Error(error.charAt(0).toUpperCase() + error.slice(1));
}

export const getJson = async (path) => (await call(path)).json();
export const getText = async (path) => (await call(path)).text();

export async function post(path, body = {}) {
  const headers = { "Content-Type": "application/json" };
  return (await call(path, { method: "POST", headers, body: JSON.stringify(body) })).json();
}

export async function upload(path, file) {
  return (await call(path, { method: "POST", headers: { "Content-Type": "application/octet-stream" }, body: file })).json();
}

// Each request waits at the server until the game changes.
export async function watch(onState, onLost) {
  let seen = "";
  for (;;) {
    let state = null;
    try {
      const response = await call(`state?seen=${seen}`);
      if (response.status === 200) state = await response.json();
    } catch (error) {
      seen = "";
      onLost(error);
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
    if (state) {
      seen = state.version;
      onState(state);
    }
  }
}
