// Runs the script of an `eval` step in the page's own world. It may be an expression, a function
// or a body with `return`. Inputs come by name, and together as `inputs`.
/** @type {(script: string, names: string, inputs: Record<string, unknown>) => Promise<unknown>} */
(async (script, names, inputs) => {
  const AsyncFunction = /** @type {FunctionConstructor} */ ((async () => {}).constructor);
  const compile = (/** @type {string} */ body) => AsyncFunction("inputs", `{ ${names} } = inputs`, `{ ${body}\n}`);
  let run;
  try {
    run = compile(`return (${script.replace(/;\s*$/, "")}\n)`);
  } catch {
    run = compile(script);
  }
  const result = await run(inputs);
  return typeof result === "function" ? result(inputs) : result;
});
