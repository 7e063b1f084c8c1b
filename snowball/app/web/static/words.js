// Numbers and names as people read them.

export const count = (number, noun, plural = `${noun}s`) => `${number.toLocaleString("en")} ${number === 1 ? noun : plural}`;
export const clock = (seconds) => `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, "0")}`;
export const shortName = (name) => name.replace(/^generations[\\/]/, "");

export function duration(seconds) {
  if (seconds < 0.0995) return seconds < 0.001 ? "<1 ms" : `${Math.round(seconds * 1000)} ms`;
  return seconds < 60 ? `${seconds.toFixed(1)} s` : clock(seconds);
}
