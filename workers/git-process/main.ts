// The process that runs git. It ends by itself when its worker is gone and its last git command has finished.
import { messageOf } from '../../domain/errors.js';
import { invokeGit } from '../../system/git/invoke.js';
import type { GitCall, GitReply } from './index.js';

const send = (reply: GitReply) => process.connected && process.send!(reply, () => {});

process.on('message', ({ id, args }: GitCall) => {
  invokeGit(...args).then(
    (result) => send({ id, result }),
    (error: unknown) => send({ id, error: messageOf(error) }),
  );
});
