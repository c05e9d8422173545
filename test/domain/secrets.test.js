import { isCopyOf, secretsIn } from '../../domain/secrets.js';

test.each([
  ['DB_PASSWORD=hunter2\r\nexport API_TOKEN="two words"\r\n', ['hunter2', 'two words']],
  ['DATABASE_URL=postgres://app:s3cr3t!@localhost/app', ['s3cr3t!']],
  ['{"client_secret": "abcdefg", "name": "the shop"}', ['abcdefg']],
  ['secret_key_base: abcdefg # new', ['abcdefg']],
  ['//registry.example/:_authToken=abcdefg', ['abcdefg']],
  ['-----BEGIN KEY-----\nMIIEvQ1BADANBg9qhkiG9w0BAQEF\n-----END KEY-----', ['MIIEvQ1BADANBg9qhkiG9w0BAQEF']],
  ['NODE_ENV=development\nAPI_URL=http://localhost:3000/api/v1/all-the-orders\nKEY_FILE=keys/dev.pem\nTOKEN=', []],
])('the secrets in %j are %j', (text, secrets) => expect(secretsIn(text)).toEqual(secrets));

test('an edited backup is a copy, and source that quotes one line is not', () => {
  expect(isCopyOf('A=1\nB=2\nC=3\n', 'A=1\r\nB=5\r\nC=3\r\n')).toBe(true);
  expect(isCopyOf('A=1\n', 'import os\nA=1\nprint(A)\n')).toBe(false);
});
