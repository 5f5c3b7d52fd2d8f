export const LOGIN_PATH = "/login";

/** `true` lets a read be served from a replica, and `false` keeps a simulation on the primary. */
export const MAY_LAG_HEADER = "legwork-may-lag";
