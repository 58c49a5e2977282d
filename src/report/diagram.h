/* Lays a state machine out, in pixels. The states stand in one column, in the order of the ordinary
 * conversation, and each holds the transitions that stay in it. The others leave straight down for
 * the next state, by the right for later ones, and by the left for earlier ones. All that go to one
 * state by one side share a lane, so no label lies on another or on another's wire.
 * A Diagram lives in the arena it is made in. */
#pragma once

#include "coverage/coverage.h"

enum { CHIP_HEIGHT = 22, CHIP_INDENT = 21, TITLE_HEIGHT = 38, CARD_PADDING = 12 };

/* From the least tested to the most. */
typedef enum {
    TRIAL_UNMEASURED, /* the server's move, which the tests do not choose */
    TRIAL_NEVER,
    TRIAL_VALID,
    TRIAL_BROKEN,
    TRIAL_COUNT,
} Trial;

typedef struct {
    int x, y, width, height;
} Box;

/* One transition from one state. */
typedef struct {
    const char *label;
    Traffic traffic;
    Trial trial;
    Box box; /* within its bundle */
} Chip;

typedef enum { ROUTE_STAY, ROUTE_DOWN, ROUTE_RIGHT, ROUTE_LEFT } Route;

/* The transitions from one state to one other, or to itself. */
typedef struct {
    size_t target;           /* the position of its card */
    const char *destination; /* its name */
    Route route;
    Trial trial; /* the best of its chips' */
    ARRAY(Chip) chips;
    Box box;
    int lane; /* the x of its wire's upright part */
} Bundle;

typedef struct {
    const State *state;
    const char *remark; /* may be empty */
    Trial trial;
    ARRAY(Bundle) bundles;
    Box box;
} Card;

typedef struct {
    ARRAY(Card) cards;
    Box box;
} Diagram;

Diagram diagram_make(const Coverage *coverage, Arena *arena);

/* Gives every part its place. */
void diagram_arrange(Diagram *diagram, Arena *arena);
