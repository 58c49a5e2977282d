/* Draws the state machine. How far a transition was tested shows in its sign and its outline, as
 * well as in its colour. */
#include "report/diagram.h"
#include "report/html.h"

enum { BEND = 8, ARROW = 8, SIGN_RADIUS = 4 };

/* A wider diagram scrolls instead, as its text would get too small. */
enum { WIDEST_TO_SHRINK = 1300 };

static const struct {
    const char *style, *meaning;
} trials[] = {
    [TRIAL_UNMEASURED] = {"unmeasured", "The server's move"},
    [TRIAL_NEVER] = {"never", "Never tried"},
    [TRIAL_VALID] = {"valid", "Tried only with valid input"},
    [TRIAL_BROKEN] = {"broken", "Tried with a broken rule"},
};

static void write_rectangle(Buffer *out, Box box, int radius) {
    markup(out, "<rect x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\" rx=\"%d\"/>", box.x, box.y,
           box.width, box.height, radius);
}

/* A ring that is empty, half full or full; a dash for what is not measured. */
static void write_sign(Buffer *out, Trial trial, int x, int y) {
    if (trial == TRIAL_UNMEASURED)
        markup(out, "<path d=\"M%d %dh8v2h-8z\"/>", x - SIGN_RADIUS, y - 1);
    else
        markup(out, "<circle cx=\"%d\" cy=\"%d\" r=\"%d\"/>", x, y, SIGN_RADIUS);
    if (trial == TRIAL_VALID)
        markup(out, "<path d=\"M%d %da4 4 0 0 0 0 8z\"/>", x, y - SIGN_RADIUS);
}

/* A frame shows that several chips share the one wire. */
static void write_backing(const Bundle *bundle, Buffer *out) {
    Box box = bundle->box;
    bool left = bundle->route == ROUTE_LEFT;
    markup(out, "<g class=\"backing\">");
    if (bundle->chips.count > 1)
        write_rectangle(out, (Box){box.x - 3, box.y - 3, box.width + 6, box.height + 6}, 7);
    if (bundle->route != ROUTE_DOWN)
        markup(out, "<text x=\"%d\" y=\"%d\" text-anchor=\"%s\">to %s</text>",
               left ? box.x + box.width : box.x, box.y - 7, left ? "end" : "start",
               bundle->destination);
    markup(out, "</g>");
}

static void write_chips(const Card *card, const Bundle *bundle, const char *unit, Buffer *out) {
    if (bundle->route != ROUTE_STAY)
        write_backing(bundle, out);
    ARRAY_EACH (chip, bundle->chips) {
        Box box = chip->box;
        box.x += bundle->box.x;
        box.y += bundle->box.y;
        markup(out, "<g class=\"chip %s\"><title>%s, from %s to %s", trials[chip->trial].style,
               chip->label, card->state->name, bundle->destination);
        if (chip->trial != TRIAL_UNMEASURED) {
            markup(out, ": tried in ");
            markup_count(out, chip->traffic.tried, unit);
            markup(out, ", with a broken rule in %'zu", chip->traffic.broke);
        }
        markup(out, "</title>");
        write_rectangle(out, box, 5);
        write_sign(out, chip->trial, box.x + 11, box.y + CHIP_HEIGHT / 2);
        markup(out, "<text x=\"%d\" y=\"%d\">%s</text></g>\n", box.x + CHIP_INDENT, box.y + 15,
               chip->label);
    }
}

/* A wire is drawn from its head, so that the dashes of those that share a lane fall together. */
static void write_wire(const Card *source, const Bundle *bundle, const Card *target, Buffer *out) {
    markup(out, "<g class=\"wire %s\">", trials[bundle->trial].style);
    if (bundle->route == ROUTE_DOWN) {
        int x = source->box.width / 2;
        markup(out, "<path d=\"M%d %dV%d\"/><path class=\"head\" d=\"M%d %dl-5 -9h10z\"/></g>\n", x,
               target->box.y - ARROW, source->box.y + source->box.height, x, target->box.y - 1);
        return;
    }
    int out_by = bundle->route == ROUTE_RIGHT ? 1 : -1;
    int edge = bundle->route == ROUTE_RIGHT ? source->box.width : 0;
    int arrives = target->box.y + TITLE_HEIGHT / 2;
    int leaves = bundle->box.y + CHIP_HEIGHT / 2;
    int bend = out_by * BEND;
    markup(out, "<path d=\"M%d %dH%dq%d 0 %d %dV%dq0 %d %d %dH%d\"/>", edge + out_by * ARROW,
           arrives, bundle->lane - bend, bend, bend, -bend, leaves + bend, -bend, -bend, -bend,
           edge);
    markup(out, "<path class=\"head\" d=\"M%d %dl%d -5v10z\"/></g>\n", edge + out_by, arrives,
           out_by * 9);
}

static void write_card(const Card *card, Buffer *out) {
    Box box = card->box;
    int baseline = box.y + TITLE_HEIGHT / 2 + 5;
    markup(out, "<g class=\"state %s\">", trials[card->trial].style);
    write_rectangle(out, box, 9);
    if (card->state->final)
        write_rectangle(out, (Box){3, box.y + 3, box.width - 6, box.height - 6}, 6);
    markup(out,
           "<text x=\"%d\" y=\"%d\">%s</text>"
           "<text class=\"remark\" x=\"%d\" y=\"%d\" text-anchor=\"end\">%s</text></g>\n",
           CARD_PADDING, baseline, card->state->name, box.width - CARD_PADDING, baseline - 1,
           card->remark);
}

static void write_legend(const Diagram *diagram, Buffer *out) {
    size_t counts[TRIAL_COUNT] = {0};
    ARRAY_EACH (card, diagram->cards)
        ARRAY_EACH (bundle, card->bundles)
            ARRAY_EACH (chip, bundle->chips)
                counts[chip->trial]++;
    markup(out, "<ul class=\"legend\">\n");
    for (Trial trial = TRIAL_COUNT; trial-- > 0;) {
        if (trial == TRIAL_UNMEASURED && counts[trial] == 0)
            continue;
        markup(out,
               "<li><svg width=\"24\" height=\"24\" aria-hidden=\"true\"><g class=\"chip %s\">",
               trials[trial].style);
        write_rectangle(out, (Box){1, 1, CHIP_HEIGHT, CHIP_HEIGHT}, 5);
        write_sign(out, trial, 12, 12);
        markup(out, "</g></svg>%s <b>%'zu</b></li>\n", trials[trial].meaning, counts[trial]);
    }
    markup(out, "</ul>\n");
}

void html_machine(const Dossier *dossier, Buffer *out) {
    Diagram diagram = diagram_make(&dossier->results->coverage, dossier->arena);
    Box box = diagram.box;
    markup(out, "<p>Each box is a state, and holds the messages that keep the server there. "
                "The arrows carry those that move it on.</p>\n<div class=\"list\">");
    write_legend(&diagram, out);
    markup(out,
           "<div class=\"scrolls\" tabindex=\"0\" role=\"group\" aria-label=\"State machine\">"
           "<svg id=\"machine\" class=\"%s\" width=\"%d\" height=\"%d\" viewBox=\"%d %d %d %d\">\n",
           box.width <= WIDEST_TO_SHRINK ? "shrinks" : "", box.width, box.height, box.x, box.y,
           box.width, box.height);
    /* Where wires share a lane, the best tested lies on top. */
    for (Trial trial = 0; trial < TRIAL_COUNT; trial++)
        ARRAY_EACH (card, diagram.cards)
            ARRAY_EACH (bundle, card->bundles)
                if (bundle->route != ROUTE_STAY && bundle->trial == trial)
                    write_wire(card, bundle, &diagram.cards.items[bundle->target], out);
    ARRAY_EACH (card, diagram.cards) {
        write_card(card, out);
        ARRAY_EACH (bundle, card->bundles)
            write_chips(card, bundle, results_unit(dossier->results), out);
    }
    markup(out, "</svg></div></div>\n");
}
