/** What `gobstopper on` writes to settings.js. */
export const settings: {
  /** The absolute path of gobstopper. */
  program: string;
  /** The flags of its `mod` command. */
  flags: string[];
};
