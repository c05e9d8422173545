/** On every forge `owner` administers the repository, `hive` and `reviewer` may write to it, and `stranger` may read. */
export const PEOPLE = ['owner', 'hive', 'reviewer', 'stranger'];
export const WRITERS = ['owner', 'hive', 'reviewer'];

/** Everyone's password for git. It is not hive's token, so that a test can look for the token everywhere. */
export const PASSWORD = 'password-for-tests';

export const withUser = (url, user) => url.replace('//', `//${user}:${PASSWORD}@`);
