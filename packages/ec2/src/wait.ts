/** The call is under way, and is to be repeated. Its message is shown to the workspace's users. */
export class DriverWait extends Error {}
