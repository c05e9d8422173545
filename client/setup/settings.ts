import { settingKeys, settingsShape, type SettingKey } from '../../domain/settings.js';
import { capability } from '../capability.js';

interface Setting {
  value: unknown;
  layer: 'default' | 'global' | 'project' | 'environment';
  /** The file or variable that set it. */
  source: string | null;
}

/** Each setting with the layer that it came from. */
export const showConfig = capability({}, (hive) => {
  const { settings, origins } = hive.readConfig();
  const entries = settingKeys.map((key): [SettingKey, Setting] => {
    const { layer = 'default', source = null, written = settingsShape[key].meta()?.written } = origins[key] ?? {};
    // Durations are kept in milliseconds, and shown as they were written.
    const isDuration =
      typeof settings[key] === 'number' && typeof written === 'string' && Number.isNaN(Number(written));
    const value =
      key === 'notify_webhook' && settings[key]
        ? '(set, and not shown)'
        : isDuration
          ? written
          : (settings[key] ?? null);
    return [key, { value, layer, source }];
  });
  return Object.fromEntries(entries) as Record<SettingKey, Setting>;
});
