// Runs the script of an `eval` step in the page's own world. It may be an expression, a function
// or a body with `return`. Inputs come by name, and together as `inputs`.
/** @type {(script: string, names: string, json: string) => Promise<unknown>} */
(async (script, names, json) => {
  // A number would lose the last digits of a long id.
  const exact = (/** @type {string} */ _, /** @type {unknown} */ value, { source = "" } = {}) => (/^-?\d+$/.test(source) && !Number.isSafeInteger(value) ? BigInt(source) : value);
  const inputs = JSON.parse(json, exact);
  const AsyncFunction = /** @type {FunctionConstructor} */ ((async () => {}).constructor);
  const compile = (/** @type {string} */ body) => AsyncFunction("inputs", `{ ${names} } = inputs`, `{ ${body}\n}`);
  let run;
  try {
    run = compile(`return (${script.replace(/;\s*$/, "")}\n)`);
  } catch {
    run = compile(script);
  }
  const result = await run(inputs);
  const value = await (typeof result === "function" ? result(inputs) : result);
  // A BigInt leaves the page only as text.
  let hasBigInt = false;
  const text = JSON.stringify(value, (_, part) => {
    hasBigInt ||= typeof part === "bigint";
    return typeof part === "bigint" ? /** @type {any} */ (JSON).rawJSON(String(part)) : part;
  });
  return hasBigInt ? { "skillwatch:json": text } : value;
});
