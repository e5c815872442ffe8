// pi loads a project's extensions only when it is started in the top folder. This loads trimmrog's
// in the subfolders of one repository and of its worktrees. It runs the installed package's copy,
// never the project's, since pi has not asked whether the project is to be trusted.
import { existsSync, readFileSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";

const SETUP = { root: "", extension: "", program: ["trimmrog"] };

function isServed(folder: string): boolean {
  let top = folder;
  while (!existsSync(join(top, ".git")) && top !== dirname(top)) top = dirname(top);
  if (top === folder || !existsSync(join(top, ".pi/extensions/trimmrog.ts"))) return false;
  if (top === SETUP.root) return true;
  const link = join(top, ".git");
  if (!statSync(link).isFile()) return false;
  const gitFolder = resolve(top, readFileSync(link, "utf8").replace("gitdir:", "").trim());
  return dirname(gitFolder) === join(SETUP.root, ".git/worktrees");
}

export default async function (pi: any) {
  try {
    if (isServed(process.cwd())) (await import(SETUP.extension)).default(pi, SETUP.program);
  } catch {
    // trimmrog has been moved or removed, which must not stop pi. `trimmrog doctor` reports it.
  }
}
