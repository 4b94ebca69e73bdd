# bash completion for drx. Commands, options and their choices are read from its --help.

_drx() {
    local program=${1/#\~/$HOME} word=$2 previous=$3 topic=() pattern
    ((COMP_CWORD > 1)) && topic=("${COMP_WORDS[1]}")
    # The options of `drx run` depend on the kind of file.
    ((COMP_CWORD > 2)) && [[ ${COMP_WORDS[2]} != -* ]] && topic+=("${COMP_WORDS[2]}")

    if [[ $word == -* ]]; then
        pattern='s/^ +(-., )?(--[^ ]+).*/\2/p'
    elif ((COMP_CWORD == 1)); then
        pattern='s/^  ([a-z]+)  .*/\1/p'
    elif [[ $previous =~ ^--[a-z_-]+$ ]]; then
        pattern="s/^ +(-., )?$previous ([a-z0-9]+[|][a-z0-9|]+) .*/\\2/p"
    else
        return
    fi
    local choices
    choices=$("$program" "${topic[@]}" --help 2>/dev/null | sed -En "$pattern" | tr '|' ' ')
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}

complete -o default -F _drx drx
