// The files of a new issue. Each is stored as soon as it is pasted or chosen, so a draft holds only their names.
import type { Attachment } from '../../../../domain/issues/attachments.js';
import { formatBytes, limits } from '../../../../domain/limits.js';
import { act } from '../live.js';

async function upload(file: File): Promise<Attachment> {
  if (file.size > limits.attachmentBytes)
    throw new Error(`${file.name} is over the limit of ${formatBytes(limits.attachmentBytes)}.`);
  const url = await new Promise<string>((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result as string);
    reader.onerror = () => reject(new Error(`${file.name} cannot be read.`));
    reader.readAsDataURL(file);
  });
  return act('uploadAttachment', { name: file.name, content: url.split(';base64,')[1] ?? '' });
}

export const uploadAll = (files: FileList) => Promise.all([...files].map(upload));

interface Props {
  attachments: Attachment[];
  onChoose: (files: FileList) => void;
  onChange: (attachments: Attachment[]) => void;
}

export function Attachments({ attachments, onChoose, onChange }: Props) {
  function choose({ currentTarget }: { currentTarget: HTMLInputElement }): void {
    onChoose(currentTarget.files!);
    currentTarget.value = '';
  }
  return (
    <div class="wide">
      <label>
        Attachments (or paste an image) <input type="file" multiple onChange={choose} />
      </label>
      <ul class="rows">
        {attachments.map((one) => (
          <li>
            <span class="title">
              {one.name} ({formatBytes(one.bytes)})
            </span>
            <button type="button" onClick={() => onChange(attachments.filter((other) => other !== one))}>
              Remove
            </button>
          </li>
        ))}
      </ul>
    </div>
  );
}
