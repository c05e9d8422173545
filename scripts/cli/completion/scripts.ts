// Each script hands the words so far to `hive completion`, so none goes out of date. With no answer, files are offered.

const bash = String.raw`_hive() {
  local name about words=() word
  # Bash makes three words of --flag=value.
  for word in "${'$'}{COMP_WORDS[@]:1:COMP_CWORD}"; do [[ $word == = ]] || words+=("$word"); done
  [[ $word == = ]] && words+=("")
  COMPREPLY=()
  while IFS=$'\t' read -r name about; do
    printf -v name %q "$name"
    COMPREPLY+=("${'$'}{name//\\,/,}")
  done < <(command hive completion bash -- "${'$'}{words[@]}" 2>/dev/null)
}
complete -o default -F _hive hive`;

const zsh = String.raw`#compdef hive
_hive() {
  local name about
  local -a found
  while IFS=$'\t' read -r name about; do
    found+=("${'$'}{name//:/\\:}${'$'}{about:+:$about}")
  done < <(command hive completion zsh -- "${'$'}{(@Q)words[2,CURRENT]}" 2>/dev/null)
  if (( $#found )); then _describe -V hive found; else _files; fi
}
if [[ $funcstack[1] == _hive ]]; then _hive "$@"; else compdef _hive hive; fi`;

const fish = String.raw`function __hive_complete
    set -l words (commandline -opc)
    set -l current (commandline -ct)
    set -l found (command hive completion fish -- $words[2..] "$current" 2>/dev/null)
    if set -q found[1]
        printf '%s\n' $found
    else
        __fish_complete_path "$current"
    end
end
complete -c hive -f -k -a '(__hive_complete)'`;

export const scripts = { bash, zsh, fish };
