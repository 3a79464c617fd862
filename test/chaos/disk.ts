import { mkdirSync, rmSync, statfsSync } from "node:fs";
import { join } from "node:path";
import { $ } from "bun";

/** A file system of its own in memory, which can run out of space. It goes with the run's mount namespace. */
export async function mountDisk(folder: string, megabytes: number) {
  mkdirSync(folder, { recursive: true });
  await $`mount -t tmpfs -o size=${megabytes}m,mode=755 chaos ${folder}`.quiet();
  const ballast = join(folder, "ballast");
  return {
    folder,
    /** Takes all the space that is left, also what was freed since the last time. */
    async fill() {
      if (statfsSync(folder).bavail === 0) return;
      await $`dd if=/dev/zero of=${ballast} bs=1M count=${megabytes} oflag=append conv=notrunc`.nothrow().quiet();
    },
    free: () => rmSync(ballast, { force: true }),
  };
}

export type Disk = Awaited<ReturnType<typeof mountDisk>>;
