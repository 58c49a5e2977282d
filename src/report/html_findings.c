/* Each finding, folded to one line until it is opened. */
#include "report/html.h"

enum { MOST_OPEN = 3 };

static const char *const meanings[] = {
    [KIND_CRASH] = "The server died, or a sanitizer caught it.",
    [KIND_HANG] = "The server gave no whole reply in time.",
    [KIND_CLOSED] = "The server closed the connection where the protocol does not allow it.",
    [KIND_ACCEPTED] = "The server took input that the standard obliges it to refuse.",
    [KIND_BAD_REPLY] = "The server's own reply breaks the standard.",
};

static void write_heading(const Dossier *dossier, const Finding *finding, Buffer *out) {
    markup(out,
           "<summary><span class=\"tag %s\">%s</span> <span class=\"title\">%s</span> "
           "<span class=\"tags\">",
           finding->kind <= KIND_HANG ? "bad" : "warning", kind_title(finding->kind),
           finding->summary);
    if (!finding->confirmed)
        markup(out, "<span class=\"tag\">Unconfirmed</span> ");
    if (dossier->results->assay.has_baseline)
        markup(out, "<span class=\"tag\">%s</span> ", finding->known ? "Known" : "New");
    if (!finding->fails && !finding->known)
        markup(out, "<span class=\"tag\">Passes the gate</span> ");
    markup(out, "<code>%s</code></span></summary>\n",
           finding->rule ? finding->rule : "valid input");
}

static void write_facts(const Exhibit *exhibit, Buffer *out) {
    const Finding *finding = exhibit->finding;
    const Rule *rule = exhibit->rule;
    markup(out, "<dl class=\"facts\">\n<dt>Effect</dt><dd>%s</dd>\n", meanings[finding->kind]);
    if (rule)
        markup(out, "<dt>Rule</dt><dd>%s<br><a href=\"#rule-%s\">%s</a></dd>\n", rule->text,
               rule->id, rule->source);
    markup(out, "<dt>Where</dt><dd><code>%s</code></dd>\n", finding->site);
    if (*exhibit->way && finding->kind != KIND_BAD_REPLY)
        markup(out, "<dt>Found by</dt><dd>%s</dd>\n", exhibit->way);
    markup(out, "<dt>Seen</dt><dd>In ");
    markup_count(out, size_max(finding->count, 1), "case");
    markup(out, ", first in number %'zu%s</dd>\n", finding->first_case,
           finding->confirmed ? "" : ". It has not been repeated.");
    if (exhibit->earlier > 0) {
        markup(out, "<dt>Needs</dt><dd>");
        markup_count(out, exhibit->earlier, "earlier connection");
        markup(out, ", which its file also holds</dd>\n");
    }
    if (exhibit->stack.count > 0) {
        markup(out, "<dt>Stack</dt><dd><ol class=\"stack\">");
        ARRAY_EACH (call, exhibit->stack)
            markup(out, "<li>%s <span>%s</span></li>", call->function, call->location);
        markup(out, "</ol></dd>\n");
    } else if (*finding->location) {
        markup(out, "<dt>Source</dt><dd><code>%s</code></dd>\n", finding->location);
    }
    markup(out, "</dl>\n");
}

/* The id is inside the fold, since a browser opens that to show the target of a link. */
static void write_finding(const Dossier *dossier, const Exhibit *exhibit, bool open, Buffer *out) {
    const Finding *finding = exhibit->finding;
    markup(out, "<details class=\"finding\"%s>", open ? " open" : "");
    write_heading(dossier, finding, out);
    markup(out, "<div class=\"evidence\" id=\"finding-%s\">\n", finding->id);
    write_facts(exhibit, out);
    markup(out, "<div>\n");
    if (exhibit->trouble)
        markup(out, "<p class=\"notice\">The conversation cannot be shown: %s</p>\n",
               exhibit->trouble);
    else
        html_conversation(dossier, exhibit, out);
    if (*exhibit->report)
        markup(out,
               "<h3>The server's last output</h3>"
               "<pre class=\"output\" tabindex=\"0\">%s</pre>\n",
               exhibit->report);
    markup(out, "<h3>Replay</h3><pre class=\"command\">%s</pre></div>\n",
           dossier_replay_command(dossier, finding));
    markup(out, "</div></details>\n");
}

void html_findings(const Dossier *dossier, Buffer *out) {
    size_t count = dossier->exhibits.count;
    markup(
        out,
        "<p>The gravest come first. Each has the shortest conversation found to cause it, with the "
        "bytes that break a rule marked.");
    if (dossier->target.count == 0)
        markup(out, " To replay one, put <code>--connect HOST:PORT</code> or "
                    "<code>-- COMMAND</code> for <code>TARGET</code>.");
    markup(out, "</p>\n<div class=\"list\">\n");
    for (size_t i = 0; i < count; i++)
        write_finding(dossier, &dossier->exhibits.items[i], i == 0 || count <= MOST_OPEN, out);
    markup(out, "</div>\n");
}
