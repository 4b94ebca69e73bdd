# fish completion for drx. Commands, options and their choices are read from its --help.

function __drx_choices
    set -l words (commandline -opc)
    set -l topic $words[2]
    # The options of `drx run` depend on the kind of file.
    set -a topic (string match -v -- '-*' $words[3])
    set -l program (string replace -r '^~' $HOME -- $words[1])
    set -l help ($program $topic --help 2>/dev/null)

    if string match -q -- '-*' (commandline -ct)
        string replace -rf -- '^ +(-., )?(--\S+)( \S+)? +' '$2\t' $help
    else if not set -q words[2]
        string replace -rf -- '^  ([a-z]+)  +' '$1\t' $help
    else if string match -qr -- '^--[a-z_-]+$' $words[-1]
        string replace -rf -- "^ +(-., )?$words[-1] ([a-z0-9]+[|][a-z0-9|]+) .*" '$2' $help |
            string split '|'
    else
        return 1
    end
end

complete -c drx -n '__drx_choices >/dev/null' -f -a '(__drx_choices)'
