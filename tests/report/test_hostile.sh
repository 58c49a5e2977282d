#!/bin/bash
# Bytes from a server, a spec, a path, a case file and a database stay text in every report.
# shellcheck source=tests/report/helpers.sh
source "$(dirname "$0")/helpers.sh"

# As printf's %b and a spec's strings read it.
hostile='\x22\x27></script></pre></title><img src=x onerror=taken=1><script>taken=1</script>]]>&amp;'
hostile+='[a](b){0}\x1b[2J\xff\xc0\xaf\xef\xbf\xbe\xef\xbf\xbf\xe2\x80\xae\xe2\x80\x8f\xe2\x81\xa6'

reports_are_harmless() {
    local file
    for file in r.html r.xml r.sarif; do
        iconv -f UTF-8 -t UTF-8 "$file" >/dev/null || fail "$file is not UTF-8"
        ! LC_ALL=C grep -aqP '[\x00-\x08\x0b-\x1f\x7f]|\xef\xbf[\xbe\xbf]|\xe2\x80[\x8f\xae]|\xe2\x81\xa6' "$file" ||
            fail "$file has a raw control"
    done
    xml 'not(//img | //script)' '//failure[contains(., "<script>taken=1</script>]]>&amp;")]'
    sarif 'all(.. | .text? | strings; contains("](") or test("[^{][{]0") | not) and
           any(.. | .text? | strings; contains("{{0}}"))'
    # Without its policy, so that it is the escaping that is tested.
    grep -v Content-Security-Policy r.html >"$1"
}

test_everything_at_once() {
    local directory quoted file command
    directory=$(printf -- -%b "${hostile//\//}\$(touch ran)\n.")
    quoted=$(printf %s "$hostile" | sed 's/[\\&/]/\\&/g')
    printf '%b\0\r\n' "$hostile" >words
    sed "s/\"Memo .\" \"/\"$quoted\" \"$quoted/" "$memo" >odd.nm
    nearmiss 1 run odd.nm "-o$directory" --cases 5 "${all_reports[@]}" -- "$echo_mock" '{port}' words "it's \$(touch ran)"
    reports_are_harmless live.html

    mv -- "$directory" out
    cp -r out "./$directory"
    # The same number of bytes, so that the row stays whole.
    LC_ALL=C sed -i 's/SIGABRT in answer/<img onerror=\xff\x1b\x22>/' out/campaign.db
    for file in out/findings/*; do
        # shellcheck disable=SC2016 # It is jq's variable.
        amend "$file" '.way = $text | .marks[].rule = $text | .conversation[0].server = $text |
                       .finding.stack = [{function: $text, location: ($text + ":7")}]' \
            --arg text "$(printf %b "$hostile")"
    done
    nearmiss 0 report out "${all_reports[@]}"
    has r.html '&lt;img onerror=\xff\x1b&quot;&gt;'
    reports_are_harmless stored.html

    browse live.html stored.html
    seen live.html '.scripts == 1 and .foreign == 0 and (.was_taken | not) and .runs_other_scripts'
    seen stored.html '.scripts == 1 and .foreign == 0 and (.was_taken | not) and .fits'
    seen live.html 'any(.findings[].lines[]; contains("<img src=x onerror=taken=1>") and contains("\\x00"))'

    command=$(jq -r '.["live.html"].findings[0].command' seen.json)
    PATH=$bin:$PATH exits 1 bash -c "$command"
    has stdout '1 of 1 findings repeated'
    [[ ! -e ran ]] || fail "the replay command ran a part of its words"
}

run_tests
