// The clerk's program. It ends by itself when its worker is gone and its last git command has finished.
import { invokeGit } from '../../system/git/invoke.js';
import { messageOf } from '../../domain/errors.js';
import type { Order, Receipt } from './index.js';

const send = (receipt: Receipt) => process.connected && process.send!(receipt, () => {});

process.on('message', ({ id, args }: Order) => {
  invokeGit(...args).then(
    (result) => send({ id, result }),
    (error: unknown) => send({ id, error: messageOf(error) }),
  );
});
