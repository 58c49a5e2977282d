/* The least that any client must do to send a suite: connect, send, receive, close.
 * It first plays the suite once, untimed, to learn the exact bytes and how many come back.
 * Usage: bench-bare_client SPEC PORT */
#include "drive/drive.h"
#include "generate/suite.h"
#include "setup.h"

#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <unistd.h>

typedef struct {
    Bytes sent; /* empty for the greeting */
    size_t expected;
    bool half_closes;
} Round;

typedef struct {
    ARRAY(Round) rounds;
    bool drains; /* it ends by reading until the server closes */
    bool ragged; /* a message may get several replies, which need not come in the same round */
} Recording;

static Recording record(const Play *play, Arena *arena) {
    Recording recording = {
        .ragged = play->session.judge.framing_lost,
        .drains = session_is_unframed(&play->session) ||
                  (play->session.judge.framing_lost && play->session.judge.closed[SIDE_SERVER])};
    ARRAY_PUSH(arena, &recording.rounds, (Round){0});
    ARRAY_EACH (utterance, play->transcript) {
        Round *round = &recording.rounds.items[recording.rounds.count - 1];
        if (utterance->side == SIDE_SERVER)
            round->expected += utterance->bytes.size;
        else if (round->expected == 0)
            round->sent = arena_join(arena, round->sent, utterance->bytes);
        else
            ARRAY_PUSH(arena, &recording.rounds,
                       (Round){.sent = arena_bytes(arena, utterance->bytes)});
    }
    recording.rounds.items[recording.rounds.count - 1].half_closes = recording.drains;
    return recording;
}

static void play_bare(const Recording *recording, const struct sockaddr_in *address) {
    static uint8_t inbox[65536];
    int fd = socket(AF_INET, SOCK_STREAM, 0);
    if (setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int)) != 0 ||
        setsockopt(fd, SOL_SOCKET, SO_LINGER, &(struct linger){1, 0}, sizeof(struct linger)) != 0 ||
        connect(fd, (const struct sockaddr *)address, sizeof *address) != 0)
        give_up("cannot connect");
    size_t received = 0;
    size_t expected = 0;
    ARRAY_EACH (round, recording->rounds) {
        if (round->sent.size > 0 && send(fd, round->sent.data, round->sent.size, MSG_NOSIGNAL) < 0)
            break;
        if (round->half_closes)
            shutdown(fd, SHUT_WR);
        expected += round->expected;
        for (ssize_t got = 1; got > 0 && (round->half_closes || received < expected);) {
            got = recv(fd, inbox, sizeof inbox, 0);
            received += got > 0 ? (size_t)got : 0;
        }
        if (received < expected || (received > expected && !recording->ragged))
            give_up("the server did not answer as it did before");
    }
    close(fd);
}

int main(int argc, char **argv) {
    if (argc != 3)
        give_up("usage: bench-bare_client SPEC PORT");
    Arena kept = {0};
    Arena arena = {0};
    Error error;
    Suite suite;
    Settings settings = load_settings(argv[1], &kept);
    TargetOptions options = {.connect = arena_printf(&kept, "127.0.0.1:%s", argv[2])};
    Driver driver = {.target = target_open(&options, &error), .settings = &settings};
    if (!driver.target || !suite_build(&suite, &settings, &(SuiteOptions){.plan.depth = 1}, &error))
        give_up(error.message);
    Recording *recordings = ARENA_NEW_MANY(&kept, Recording, suite.entries.count);
    for (size_t i = 0; i < suite.entries.count; i++) {
        arena_reset(&arena);
        Case subject = suite_case(&suite, i, &arena);
        recordings[i] =
            record(drive_case(&driver, &subject, (PlayOptions){.pace = PACE_USUAL}, &arena), &kept);
    }
    struct sockaddr_in address = {.sin_family = AF_INET,
                                  .sin_port = htons((uint16_t)strtoul(argv[2], NULL, 10)),
                                  .sin_addr = {htonl(INADDR_LOOPBACK)}};
    Nanoseconds start = clock_now();
    for (size_t i = 0; i < suite.entries.count; i++)
        play_bare(&recordings[i], &address);
    printf("{\"round_trips\": %zu, \"seconds\": %.4f}\n", driver.round_trips,
           clock_seconds(clock_now() - start));
    return 0;
}
