// Builds dist/web/: the page of `hive web`, with the libraries that it uses inside it.
import * as esbuild from 'esbuild';

const from = (file) => `scripts/web/page/${file}`;

export function bundlePage() {
  return esbuild.build({
    entryPoints: [
      { in: from('main.tsx'), out: 'page' },
      { in: from('styles/page.css'), out: 'page' },
      { in: from('index.html'), out: 'index' },
      { in: from('icon.svg'), out: 'icon' },
    ],
    loader: { '.html': 'copy', '.svg': 'copy' },
    outdir: 'dist/web',
    bundle: true,
    minify: true,
    format: 'esm',
    target: ['chrome123', 'firefox120', 'safari17.5'],
    logLevel: 'warning',
  });
}
