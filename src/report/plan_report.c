/* What `plan` shows: test sequences with their marks, and the four-layer rule tree. */
#include "generate/rule_tree.h"
#include "report/report.h"

static const char *const side_names[] = {"request", "response"};

/* The third layer: the messages that a transition is made of, on one side. */
static Types messages_of(const Spec *spec, const Transition *transition, Side side, Arena *arena) {
    Types types = {0};
    Side own = transition->cause == ON_SERVER ? SIDE_SERVER : SIDE_CLIENT;
    if (side == own && transition->message)
        ARRAY_PUSH(arena, &types, transition->message);
    for (size_t i = 0; side != own && i < transition->replies.count; i++)
        if (transition->replies.items[i]->kind == EXPR_BUILD)
            ARRAY_PUSH(arena, &types, transition->replies.items[i]->type);
    bool any_reply = side != own && types.count == 0 && transition->replies.count > 0;
    return any_reply ? spec->messages[SIDE_SERVER] : types;
}

static void print_transition(Page *page, const Transition *transition) {
    ARRAY_EACH (source, transition->sources)
        page_print(page, STYLE_PLAIN, "%s%s", source == transition->sources.items ? "" : ", ",
                   (*source)->name);
    page_print(page, STYLE_PLAIN, " -%s-> %s", transition->name,
               transition->target ? transition->target->name : "the same");
}

static void report_domains(Page *page, const Type *message, Side side, Arena *arena) {
    Domains domains = rule_tree_domains(message, side, arena);
    ARRAY_EACH (domain, domains) {
        page_print(page, STYLE_PLAIN, "        %s%s%s:", domain->type->name,
                   *domain->path ? " at " : "", domain->path);
        ARRAY_EACH (rule, domain->type->rules[side])
            page_print(page, STYLE_DIM, " %s", (*rule)->id);
        page_print(page, STYLE_PLAIN, "\n");
    }
}

static void report_tree(Page *page, const Spec *spec) {
    Arena arena = {0};
    Bitset shown[SIDE_COUNT] = {0};
    page_print(
        page, STYLE_BOLD,
        "Rule tree: transition, request or response, message, and its parts with their rules\n");
    ARRAY_EACH (transition, spec->transitions) {
        page_print(page, STYLE_PLAIN, "  ");
        print_transition(page, *transition);
        page_print(page, STYLE_PLAIN, "\n");
        for (Side side = SIDE_CLIENT; side < SIDE_COUNT; side++) {
            Types messages = messages_of(spec, *transition, side, &arena);
            if (messages.count > 0)
                page_print(page, STYLE_PLAIN, "    %s\n", side_names[side]);
            ARRAY_EACH (message, messages) {
                bool again = bitset_has(&shown[side], (*message)->index);
                bitset_add(&shown[side], (*message)->index);
                page_print(page, STYLE_PLAIN, "      %s%s\n", (*message)->name,
                           again ? ", as above" : "");
                if (!again)
                    report_domains(page, *message, side, &arena);
            }
        }
    }
    arena_free(&arena);
}

void report_plan(Page *page, const Suite *suite) {
    const Plan *plan = &suite->plan;
    report_tree(page, suite->settings->spec);
    page_print(page, STYLE_BOLD,
               "\nTest sequences: each step marked ~ makes one fuzzing sequence\n");
    ARRAY_EACH (sequence, plan->sequences) {
        page_print(page, STYLE_PLAIN, "  %s:", sequence->name);
        ARRAY_EACH (move, sequence->moves) {
            page_print(page, move->marked ? STYLE_BOLD : STYLE_PLAIN, " %s%s",
                       move->marked ? "~" : "", move->transition->name);
            if (move->lane > 1)
                page_print(page, STYLE_PLAIN, "/%zu", move->lane);
        }
        page_print(page, STYLE_PLAIN, "\n");
    }
    page_print(page, STYLE_PLAIN, "\n");
    page_count(page, plan->sequences.count, "test sequence");
    page_print(page, STYLE_PLAIN, ", ");
    page_count(page, plan->marks.count, "fuzzing sequence");
    page_print(page, STYLE_PLAIN, " of %zu unmarked (marking: %s", plan->move_count,
               marking_name(plan->options.marking));
    if (plan->options.marking == MARKING_DEPTH)
        page_print(page, STYLE_PLAIN, " %zu", plan->options.depth);
    page_print(page, STYLE_PLAIN, ")\n%zu sites, %zu ways, %zu cases\n", suite->site_count,
               suite->way_count, suite->entries.count);
}

/* Every name in the graph is letters, digits, dots and underscores, so none needs escaping. */
static void draw_message(Page *page, const Type *message, Side side, Bitset *drawn, Arena *arena) {
    page_print(page, STYLE_PLAIN, "  m%u_%zu [label=\"%s\", fillcolor=\"#fdf3d0\"];\n", side,
               message->index, message->name);
    Domains domains = rule_tree_domains(message, side, arena);
    ARRAY_EACH (domain, domains) {
        const Type *type = domain->type;
        page_print(page, STYLE_PLAIN, "  m%u_%zu -> d%u_%zu;\n", side, message->index, side,
                   type->index);
        if (bitset_has(drawn, type->index))
            continue;
        bitset_add(drawn, type->index);
        page_print(page, STYLE_PLAIN, "  d%u_%zu [fillcolor=\"#e3f2e1\", label=\"%s\\n", side,
                   type->index, type->name);
        ARRAY_EACH (rule, type->rules[side])
            page_print(page, STYLE_PLAIN, "%s\\l", (*rule)->id);
        page_print(page, STYLE_PLAIN, "\"];\n");
    }
}

void report_plan_as_dot(Page *page, const Suite *suite) {
    const Spec *spec = suite->settings->spec;
    Arena arena = {0};
    Bitset messages_drawn[SIDE_COUNT] = {0};
    Bitset domains_drawn[SIDE_COUNT] = {0};
    page_print(page, STYLE_PLAIN,
               "digraph \"%s\" {\n  rankdir=LR;\n  ranksep=1.5;\n"
               "  node [shape=box, style=filled, fillcolor=white, fontname=sans];\n",
               spec->protocol);
    ARRAY_EACH (entry, spec->transitions) {
        size_t t = (*entry)->index;
        page_print(page, STYLE_PLAIN, "  t%zu [fillcolor=\"#dde8f7\", label=\"", t);
        print_transition(page, *entry);
        page_print(page, STYLE_PLAIN, "\"];\n");
        for (Side side = SIDE_CLIENT; side < SIDE_COUNT; side++) {
            Types messages = messages_of(spec, *entry, side, &arena);
            if (messages.count > 0)
                page_print(page, STYLE_PLAIN, "  t%zu_%u [label=\"%s\"];\n  t%zu -> t%zu_%u;\n", t,
                           side, side_names[side], t, t, side);
            ARRAY_EACH (message, messages) {
                page_print(page, STYLE_PLAIN, "  t%zu_%u -> m%u_%zu;\n", t, side, side,
                           (*message)->index);
                if (!bitset_has(&messages_drawn[side], (*message)->index))
                    draw_message(page, *message, side, &domains_drawn[side], &arena);
                bitset_add(&messages_drawn[side], (*message)->index);
            }
        }
    }
    page_print(page, STYLE_PLAIN, "}\n");
    arena_free(&arena);
}

static json_t *json_of_messages(Types messages, Side side, Arena *arena) {
    json_t *list = json_array();
    ARRAY_EACH (message, messages) {
        json_t *parts = json_array();
        Domains domains = rule_tree_domains(*message, side, arena);
        ARRAY_EACH (domain, domains) {
            json_t *rules = json_array();
            ARRAY_EACH (rule, domain->type->rules[side])
                json_array_append_new(rules, json_string((*rule)->id));
            json_array_append_new(parts, json_pack("{s:s, s:s, s:o}", "type", domain->type->name,
                                                   "path", domain->path, "rules", rules));
        }
        json_array_append_new(list,
                              json_pack("{s:s, s:o}", "message", (*message)->name, "parts", parts));
    }
    return list;
}

static json_t *json_of_tree(const Spec *spec) {
    Arena arena = {0};
    json_t *tree = json_array();
    ARRAY_EACH (entry, spec->transitions) {
        const Transition *transition = *entry;
        json_t *sources = json_array();
        ARRAY_EACH (source, transition->sources)
            json_array_append_new(sources, json_string((*source)->name));
        json_t *json =
            json_pack("{s:s, s:o, s:s?}", "transition", transition->name, "from", sources, "to",
                      transition->target ? transition->target->name : NULL);
        for (Side side = SIDE_CLIENT; side < SIDE_COUNT; side++)
            json_object_set_new(
                json, side_names[side],
                json_of_messages(messages_of(spec, transition, side, &arena), side, &arena));
        json_array_append_new(tree, json);
    }
    arena_free(&arena);
    return tree;
}

json_t *json_of_plan(const Suite *suite) {
    const Plan *plan = &suite->plan;
    json_t *sequences = json_array();
    ARRAY_EACH (sequence, plan->sequences) {
        json_t *steps = json_array();
        ARRAY_EACH (move, sequence->moves)
            json_array_append_new(
                steps, json_pack("{s:s, s:s, s:s, s:I, s:b}", "from", move->state->name, "send",
                                 move->transition->name, "to", move_target(move)->name, "lane",
                                 (json_int_t)move->lane, "marked", move->marked));
        json_array_append_new(sequences,
                              json_pack("{s:s, s:o}", "name", sequence->name, "steps", steps));
    }
    return json_pack("{s:i, s:s, s:I, s:I, s:I, s:I, s:I, s:I, s:o, s:o}", "format", FILE_FORMAT,
                     "marking", marking_name(plan->options.marking), "depth",
                     (json_int_t)plan->options.depth, "marked", (json_int_t)plan->marks.count,
                     "unmarked", (json_int_t)plan->move_count, "sites",
                     (json_int_t)suite->site_count, "ways", (json_int_t)suite->way_count, "cases",
                     (json_int_t)suite->entries.count, "sequences", sequences, "tree",
                     json_of_tree(suite->settings->spec));
}
