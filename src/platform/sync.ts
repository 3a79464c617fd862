/**
 * Whether `fdatasync` puts a file's data on the drive. On macOS that takes a call which SQLite makes and the runtime
 * does not offer.
 */
export const CAN_SYNC_FILES = process.platform === "linux";
