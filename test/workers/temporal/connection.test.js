import { heartbeatSpacing } from '../../../workers/temporal/connection.js';

test.each([
  ['127.0.0.1:7233', 5],
  ['temporal.example.test:7233', 5],
  ['shop.a1b2c.tmprl.cloud:7233', 60],
  ['us-east-1.aws.api.temporal.io:7233', 60],
])('heartbeats to %s may be %i seconds apart', (address, seconds) => {
  expect(heartbeatSpacing({ address })).toBe(seconds * 1000);
});
