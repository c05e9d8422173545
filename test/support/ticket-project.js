// A project that takes the tickets labelled `hive`. Unless `settings` say otherwise, it lands on its own main.
import { forgeProject } from './forge-project.js';
import { until } from './project.js';

export async function ticketProject({ settings, ...options } = {}) {
  const made = await forgeProject({ ...options, settings: { landing: 'merge', intake_label: 'hive', ...settings } });
  const { shop, forge } = made;

  /** `script` is for the agent. The owner labels it. */
  const ticket = (script, fields) =>
    forge.openTicket({ labels: ['hive'], text: script.replace(/^(?=.)/gm, '$ '), ...fields });

  const findIssue = async (number) =>
    (await shop.call('listIssues')).find(({ source }) => source?.endsWith(`/issues/${number}`));

  /** What hive has written on a ticket, without the markers. */
  const written = async (number) =>
    (await forge.ticketComments(number))
      .filter(({ author }) => author === 'hive')
      .map(({ text }) => text.replace(/^<!--.*-->\s*/, ''));

  /** Waits until one of hive's comments has these words, and gives it. */
  const says = (number, words) =>
    until(async () => (await written(number)).find((text) => text.includes(words))).catch(async () => {
      const { attention } = await shop.call('status');
      throw new Error(
        `Never said: ${words}\n${[...(await written(number)), ...attention, shop.workerLog()].join('\n')}`,
      );
    });

  return {
    ...{ ...made, ticket, findIssue, written, says },
    issueOf: (number) => until(() => findIssue(number)),
    closes: (number) => until(async () => (await forge.ticket(number)).state === 'closed'),
  };
}
