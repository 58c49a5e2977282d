#!/bin/bash
# Specs with mistakes, specs as editors save them, and specs that pass a limit.
# shellcheck source=tests/cli/helpers.sh
source "$(dirname "$0")/helpers.sh"

line_of() {
    grep -nF -- "$1" "$memo" | cut -d : -f 1
}

test_an_error_shows_where_and_what_to_do() {
    sed 's/size(h.name)/size(h.nmae)/' "$memo" >typo.nm
    nearmiss 2 check typo.nm
    same "$(<stderr)" "\
typo.nm:$(line_of 'size(h.name)'):24: error: Hello has no field 'nmae'
    each Hello h: size(h.nmae) <= 16
                         ^^^^ did you mean 'name'?"
}

test_several_errors_in_one_run() {
    sed 's/size(h.name)/size(h.nmae)/; s/size(p.text)/size(p.txet)/; s/!= connected/!= conected/' \
        "$memo" >names.nm
    nearmiss 2 check names.nm --json
    error_says "did you mean 'name'?" "did you mean 'text'?" "did you mean 'connected'?"
    sed 's/<= 16/<= <= 16/; s/text.size must/text.size msut/' "$memo" >syntax.nm
    nearmiss 2 check syntax.nm
    same "$(grep ': error: ' stderr | cut -d : -f 2)" "$(line_of '<= 16' && line_of 'text.size must')"
}

test_a_sample_refusal_must_fail() {
    sed 's/^outcomes {/& refusal "550 no\\r\\n"/' "$memo" >refusal.nm
    nearmiss 0 check refusal.nm
    sed -i 's/550 no/250 no/' refusal.nm
    nearmiss 2 check refusal.nm
    has stderr "this sample refusal does not make 'hello' fail"
}

test_files_that_are_no_spec() {
    : >empty.nm
    nearmiss 2 check empty.nm
    has stderr empty.nm:1:1: "language 1"
    sed 's/^language 1/language 2/' "$memo" >newer.nm
    nearmiss 2 check newer.nm
    has stderr "newer.nm:$(line_of 'language 1'):" "newer"
    nearmiss 2 check "$mock" --json
    error_says "error: "
}

# saved_as FORM: rewrites standard input.
saved_as() {
    case $1 in
    plain) cat ;;
    bom) printf '\xef\xbb\xbf' && cat ;;
    utf16le) printf '\xff\xfe' && iconv -f UTF-8 -t UTF-16LE ;;
    utf16be) printf '\xfe\xff' && iconv -f UTF-8 -t UTF-16BE ;;
    crlf) sed 's/$/\r/' ;;
    tabs) sed 's/  /\t\t/g' ;;
    unended) head -c -1 ;;
    esac
}

test_saved_forms_load_the_same() {
    local form
    for form in plain bom utf16le utf16be crlf tabs unended; do
        saved_as $form <"$memo" >spec.nm
        nearmiss 0 gen spec.nm -o $form --json
        { totals && ls $form/cases; } >$form.result
        sed 's/size(h.name)/size(h.nmae)/' "$memo" | saved_as $form >spec.nm
        nearmiss 2 check spec.nm
        cat stderr >>$form.result
        same "$(<$form.result)" "$(<plain.result)"
    done
}

run_tests
