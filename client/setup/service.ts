// A unit for the system's service manager, which brings a project back after a reboot.
import { oneOf } from '../../domain/fields.js';
import { hiveProgram } from '../../system/project.js';
import { capability } from '../capability.js';

interface Unit {
  name: string;
  command: string[];
  env: Record<string, string>;
}

function systemd({ name, command, env }: Unit) {
  const quote = (word: string) => JSON.stringify(word).replaceAll('%', '%%');
  const file = `~/.config/systemd/user/${name}.service`;
  const unit = `# Save as ${file}, then run:
#   systemctl --user enable --now ${name} && loginctl enable-linger
# Add an Environment= line for any other variable that your agents or tests need.
[Unit]
Description=Durable Hive (${name})

[Service]
ExecStart=${command.map((word) => quote(word).replaceAll('$', '$$$$')).join(' ')}
${Object.entries(env)
  .map(([key, value]) => `Environment=${quote(`${key}=${value}`)}`)
  .join('\n')}
Restart=on-failure
RestartSec=5
# The worker ends its own agents, and the Temporal server may be serving other projects.
KillMode=process

[Install]
WantedBy=default.target
`;
  return { file, unit };
}

function launchd({ name, command, env }: Unit) {
  const string = (text: string) => `<string>${text.replace(/[<>&]/g, (sign) => `&#${sign.charCodeAt(0)};`)}</string>`;
  const file = `~/Library/LaunchAgents/${name}.plist`;
  const unit = `<?xml version="1.0" encoding="UTF-8"?>
<!-- Save as ${file}, then load it with launchctl. -->
<plist version="1.0">
<dict>
  <key>Label</key>${string(name)}
  <key>ProgramArguments</key><array>${command.map(string).join('')}</array>
  <key>EnvironmentVariables</key>
  <dict>${Object.entries(env)
    .map(([key, value]) => `<key>${key}</key>${string(value)}`)
    .join('')}</dict>
  <key>RunAtLoad</key><true/>
  <key>KeepAlive</key><dict><key>SuccessfulExit</key><false/></dict>
  <key>AbandonProcessGroup</key><true/>
</dict>
</plist>
`;
  return { file, unit };
}

export const serviceUnit = capability(
  { manager: oneOf(['systemd', 'launchd']).default(process.platform === 'darwin' ? 'launchd' : 'systemd') },
  ({ location, env }, { manager }) => {
    const command = [process.execPath, hiveProgram, '--project', location.root, 'start', '--foreground'];
    const unit = {
      name: `hive-${location.project}`,
      command,
      env: { PATH: env.PATH ?? '', HIVE_HOME: location.hiveHome },
    };
    return { manager, ...{ systemd, launchd }[manager](unit) };
  },
);
