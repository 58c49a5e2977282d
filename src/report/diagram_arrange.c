/* The geometry of a diagram. Its text is monospaced, so that a label's width is known here. */
#include "report/diagram.h"

enum {
    CHIP_GAP = 4,
    LEAST_CARD_WIDTH = 240,
    WIDEST_INSIDE = 400, /* of a bundle, before it takes another line */
    WIDEST_OUTSIDE = 250,
    BUNDLE_GAP = 12,
    CAPTION_HEIGHT = 12, /* over a bundle at the side, which says where its long wire ends */
    STUB = 22,           /* of wire on each side of a bundle */
    LANE_GAP = 16,
    CARD_GAP = 22,
    MARGIN = 12,
};

/* The rows of the cards that one lane serves. */
typedef struct {
    size_t first, last;
    int level; /* from 1, outwards; 0 until it has one */
} Lane;

static int larger(int a, int b) {
    return a > b ? a : b;
}

static int text_width(const char *text, int font_size) {
    return (int)strlen(text) * font_size * 61 / 100 + 1;
}

static int width_with_caption(const Bundle *bundle) {
    return larger(bundle->box.width, text_width("to ", 11) + text_width(bundle->destination, 11));
}

static void flow_chips(Bundle *bundle) {
    int widest = bundle->route == ROUTE_STAY ? WIDEST_INSIDE : WIDEST_OUTSIDE;
    int x = 0;
    int y = 0;
    ARRAY_EACH (chip, bundle->chips) {
        int width = CHIP_INDENT + text_width(chip->label, 12) + 7;
        if (x > 0 && x + width > widest) {
            x = 0;
            y += CHIP_HEIGHT + CHIP_GAP;
        }
        chip->box = (Box){x, y, width, CHIP_HEIGHT};
        bundle->box.width = larger(bundle->box.width, x + width);
        x += width + CHIP_GAP;
    }
    bundle->box.height = y + CHIP_HEIGHT;
}

static int card_width(const Diagram *diagram) {
    int width = LEAST_CARD_WIDTH;
    ARRAY_EACH (card, diagram->cards) {
        width = larger(width, text_width(card->state->name, 14) + text_width(card->remark, 12) +
                                  3 * CARD_PADDING);
        ARRAY_EACH (bundle, card->bundles) {
            flow_chips(bundle);
            if (bundle->route == ROUTE_STAY || bundle->route == ROUTE_DOWN)
                width = larger(width, bundle->box.width + 2 * CARD_PADDING);
        }
    }
    return width;
}

/* Wires arrive level with the title, and leave below it. Returns where the next card starts. */
static int place_card(Card *card, int y, int width) {
    int ends[] = {[ROUTE_STAY] = 0, [ROUTE_DOWN] = 0, [ROUTE_RIGHT] = 0, [ROUTE_LEFT] = 0};
    Box *down = NULL;
    int height = 0;
    ARRAY_EACH (bundle, card->bundles) {
        Box *box = &bundle->box;
        const int starts[] = {CARD_PADDING, (width - box->width) / 2, width + STUB,
                              -STUB - box->width};
        box->x = starts[bundle->route];
        if (bundle->route >= ROUTE_RIGHT)
            ends[bundle->route] += ends[bundle->route] > 0 ? CAPTION_HEIGHT : CAPTION_HEIGHT / 3;
        box->y = y + TITLE_HEIGHT + ends[bundle->route];
        ends[bundle->route] += box->height + BUNDLE_GAP;
        if (bundle->route == ROUTE_DOWN)
            down = box;
        else
            height = larger(height, ends[bundle->route]);
    }
    card->box = (Box){0, y, width, TITLE_HEIGHT + height};
    y += card->box.height;
    if (!down)
        return y + CARD_GAP;
    down->y = y + BUNDLE_GAP;
    return down->y + down->height + CARD_GAP;
}

static Lane *lanes_for(const Diagram *diagram, Route route, Arena *arena) {
    Lane *lanes = ARENA_NEW_MANY(arena, Lane, diagram->cards.count);
    for (size_t i = 0; i < diagram->cards.count; i++)
        lanes[i] = (Lane){i, i, 0};
    for (size_t i = 0; i < diagram->cards.count; i++)
        ARRAY_EACH (bundle, diagram->cards.items[i].bundles) {
            Lane *lane = &lanes[bundle->target];
            if (bundle->route == route)
                *lane = (Lane){size_min(lane->first, i), size_max(lane->last, i), 0};
        }
    return lanes;
}

static bool is_level_taken(const Lane *lanes, size_t count, const Lane *lane, int level) {
    for (const Lane *other = lanes; other < lanes + count; other++)
        if (other->level == level && other->first <= lane->last && lane->first <= other->last)
            return true;
    return false;
}

/* The shortest lanes go innermost, where they cross the fewest others. Returns how far out the last
 * one is from the cards. */
static int place_lanes(Diagram *diagram, Route route, Arena *arena) {
    size_t count = diagram->cards.count;
    Lane *lanes = lanes_for(diagram, route, arena);
    for (size_t length = 1; length < count; length++)
        for (Lane *lane = lanes; lane < lanes + count; lane++)
            for (int level = 1; lane->last - lane->first == length && lane->level == 0; level++)
                lane->level = is_level_taken(lanes, count, lane, level) ? 0 : level;
    int clearance = 0;
    int extent = 0;
    ARRAY_EACH (card, diagram->cards)
        ARRAY_EACH (bundle, card->bundles)
            if (bundle->route == route)
                clearance = larger(clearance, width_with_caption(bundle) + 2 * STUB - LANE_GAP);
    ARRAY_EACH (card, diagram->cards)
        ARRAY_EACH (bundle, card->bundles) {
            if (bundle->route != route)
                continue;
            int distance = clearance + lanes[bundle->target].level * LANE_GAP;
            bundle->lane = route == ROUTE_RIGHT ? card->box.width + distance : -distance;
            extent = larger(extent, distance);
        }
    return extent;
}

void diagram_arrange(Diagram *diagram, Arena *arena) {
    int width = card_width(diagram);
    int y = 0;
    ARRAY_EACH (card, diagram->cards)
        y = place_card(card, y, width);
    int left = place_lanes(diagram, ROUTE_LEFT, arena);
    int right = place_lanes(diagram, ROUTE_RIGHT, arena);
    diagram->box = (Box){-left - MARGIN, -MARGIN, left + width + right + 2 * MARGIN,
                         y - CARD_GAP + 2 * MARGIN};
}
