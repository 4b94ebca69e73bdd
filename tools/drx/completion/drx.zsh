#compdef drx
# zsh completion for drx. Commands, options and their choices are read from its --help.

local -a topic choices
local pattern
(( CURRENT > 2 )) && topic=($words[2])
# The options of `drx run` depend on the kind of file.
(( CURRENT > 3 )) && [[ $words[3] != -* ]] && topic+=(${(Q)words[3]})

if [[ $words[CURRENT] == -* ]]; then
    pattern='s/^ +(-., )?(--[^ ]+)( [^ ]+)? +/\2:/p'
elif (( CURRENT == 2 )); then
    pattern='s/^  ([a-z]+)  +/\1:/p'
elif [[ $words[CURRENT-1] =~ '^--[a-z_-]+$' ]]; then
    pattern="s/^ +(-., )?$words[CURRENT-1] ([a-z0-9]+[|][a-z0-9|]+) .*/\\2/; T; y/|/\\n/; p"
fi
choices=(${(f)"$(${~words[1]} $topic --help 2>/dev/null | sed -En "$pattern")"})

if (( $#choices )); then
    _describe drx choices
else
    compset -P '*='
    _files
fi
