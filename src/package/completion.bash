# Completion for jagas. Options, rules and ids come from the program, so they are never out of date.
# shellcheck shell=bash

# The words that can follow an option. Fails where that is a file name or anything at all.
_jagas_values() {
    local jagas=$1
    case $2 in
    --opt) echo 1 2 3 ;;
    --lint) echo summary hazards ;;
    --diff) echo summary full ;;
    --bus) echo quiet 68000 ;;
    --no-rule) "$jagas" --list-rules | awk '$2 ~ /^[1-3]$/ { print $1 }' ;;
    --explain) echo list && "$jagas" --explain=list | grep '^  ' ;;
    *) return 1 ;;
    esac
}

_jagas() {
    local jagas=$1 word=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]} words
    COMPREPLY=()
    # bash splits --option=value into three words.
    if [[ $word == = ]]; then
        word=
        words=$(_jagas_values "$jagas" "$previous") || return 0
    elif [[ $previous == = ]]; then
        words=$(_jagas_values "$jagas" "${COMP_WORDS[COMP_CWORD - 2]}") || return 0
    elif [[ $word == -* ]]; then
        words=$("$jagas" --help | grep -oE '^  --[a-z-]+=?')
        words+=" -fb -fe -fr -m68000 -mtom -mjerry -rw -rl -rp -rd -rq"
    elif [[ $previous == --explain || $previous == --no-rule || $previous == --bus ]]; then
        words=$(_jagas_values "$jagas" "$previous")
    else
        return 0
    fi
    # At the end of its input, read reports a failure.
    read -rd '' -a COMPREPLY <<<"$(compgen -W "$words" -- "$word")" || true
    if [[ ${#COMPREPLY[@]} -eq 1 && ${COMPREPLY[0]} == *= ]]; then
        compopt -o nospace 2>/dev/null || true # it works only at a prompt
    fi
    return 0
}

complete -o default -F _jagas jagas
