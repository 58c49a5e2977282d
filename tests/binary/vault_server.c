/* The server of vault.nm.
 *
 *   vault-clean ADDRESS PORT PSK_FILE [--twice] [--record FILE]
 *
 * --twice sends every datagram two times, as a retransmitting peer would. --record appends each
 * datagram that arrives to FILE, as a line of hexadecimal.
 *
 * With VAULT_FAULTS it has four faults, each behind the encryption and the hash:
 *   1. OPEN copies a name into a buffer before it checks the size.
 *   2. STORE trusts the length inside a value.
 *   3. STORE without an echo follows a null pointer, if another exchange is open.
 *   4. COMMIT takes any token. */
#include "vault_wire.h"

#include <err.h>
#include <netdb.h>
#include <openssl/rand.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#ifdef VAULT_FAULTS
static const bool faulty = true;
#else
static const bool faulty = false;
#endif

enum { MOST_SESSIONS = 64, MOST_EXCHANGES = 48, LONGEST_NAME = 32, LONGEST_VALUE = 1024 };

typedef enum { UNUSED, CHALLENGED, READY, OPENED, STORED, CLOSED } Stage;

typedef struct {
    uint32_t id;
    Stage stage;
    uint8_t iv[BLOCK_SIZE], challenge[BLOCK_SIZE];
} Exchange;

typedef struct {
    uint8_t cookie[COOKIE_SIZE], key[KEY_SIZE], seed[BLOCK_SIZE], token[4];
    Exchange exchanges[MOST_EXCHANGES]; /* the first has the id 0 */
    size_t count;
} Session;

typedef struct {
    int socket;
    char psk[256];
    bool twice;
    FILE *record;
    uint8_t *guard; /* an unmapped page, so that writing past a buffer before it always faults */
    Session sessions[MOST_SESSIONS];
    size_t started;

    struct sockaddr_storage peer;
    socklen_t peer_size;
    uint8_t wire[LARGEST_PACKET];
    Packet packet;
} Server;

static void fill_randomly(uint8_t *bytes, size_t size) {
    if (RAND_bytes(bytes, (int)size) != 1)
        errx(EXIT_FAILURE, "no random bytes");
}

static void send_packet(const Server *server, Heading heading, const Payload *payloads,
                        size_t count) {
    Datagram out = packet_write(heading, payloads, count);
    for (int i = 0; i <= server->twice; i++)
        sendto(server->socket, out.data, out.size, 0, (const struct sockaddr *)&server->peer,
               server->peer_size);
}

/* The nonce tells one refusal from a retransmission of another. */
static void refuse(const Server *server) {
    const Packet *packet = &server->packet;
    uint8_t nonce[8];
    fill_randomly(nonce, sizeof nonce);
    send_packet(server, (Heading){packet->cookie, REFUSE, packet->id, NULL, NULL},
                &(Payload){NONCE, nonce, sizeof nonce}, 1);
}

static bool is_offer(const Payload *offer) {
    size_t at = 1;
    size_t count = 0;
    for (; at + 2 <= offer->size; at += offer->data[at], count++)
        if (offer->data[at] < 2 || offer->data[at + 1] < 1 || offer->data[at + 1] > 2)
            return false;
    return at == offer->size && count == offer->data[0] && count >= 1 && count <= 4;
}

static bool is_name(const Payload *name) {
    for (size_t i = 0; i < name->size; i++)
        if (name->data[i] < 'a' || name->data[i] > 'z')
            return false;
    return name->size >= 1 && name->size <= LONGEST_NAME;
}

static bool holds(const Payload *payload, const uint8_t *bytes, size_t size) {
    return payload->size == size && memcmp(payload->data, bytes, size) == 0;
}

/* An echo or a token is compared only once the server has given one. */
static bool is_sound(const Packet *packet, const Payload *payload, const Session *session,
                     const Exchange *exchange) {
    switch (payload->kind) {
    case OFFER:
        return is_offer(payload);
    case NONCE:
        return payload->size >= 8 && payload->size <= 32;
    case ECHO:
        return exchange->stage == UNUSED || holds(payload, exchange->challenge, BLOCK_SIZE);
    case HASH:
        return true;
    case NAME:
        return is_name(payload);
    case VALUE:
        return payload->size >= 2 && get_number(payload->data, 2) == payload->size - 2;
    case TOKEN:
        if (session->exchanges[0].stage < READY || (faulty && packet->verb == COMMIT))
            return payload->size == sizeof session->token;
        return holds(payload, session->token, sizeof session->token);
    default:
        return false;
    }
}

static bool all_are_sound(const Packet *packet, const Session *session, const Exchange *exchange) {
    for (size_t i = 0; i < packet->count; i++)
        if (!is_sound(packet, &packet->payloads[i], session, exchange))
            return false;
    return true;
}

static void take_hello(Server *server, bool known) {
    Packet *packet = &server->packet;
    Session fresh = {.count = 1};
    Exchange *exchange = fresh.exchanges;
    if (packet->sealed || !packet_read_body(packet, server->wire, NULL, NULL))
        return;
    const Payload *nonce = packet_find(packet, NONCE);
    if (known || packet->id != 0 || !nonce || !packet_find(packet, OFFER) ||
        !all_are_sound(packet, &fresh, exchange)) {
        refuse(server);
        return;
    }
    Payload challenge = {NONCE, exchange->challenge, BLOCK_SIZE};
    fill_randomly(exchange->challenge, BLOCK_SIZE);
    memcpy(fresh.cookie, packet->cookie, COOKIE_SIZE);
    keyed_hash(server->psk, strlen(server->psk), *nonce, challenge, fresh.key);
    first_iv(exchange->challenge, 0, exchange->iv);
    exchange->stage = CHALLENGED;
    server->sessions[server->started++ % MOST_SESSIONS] = fresh;
    send_packet(server, (Heading){packet->cookie, ACCEPT, 0, NULL, NULL}, &challenge, 1);
}

static __attribute__((noinline)) void keep_name(const Server *server, const Payload *name) {
    volatile uint8_t *buffer = server->guard - LONGEST_NAME;
    for (size_t i = 0; i < name->size; i++)
        buffer[i] = name->data[i];
}

static __attribute__((noinline)) void keep_value(const Server *server, const Payload *value) {
    volatile uint8_t *buffer = server->guard - LONGEST_VALUE;
    size_t claimed = get_number(value->data, 2);
    for (size_t i = 0; claimed > value->size && i < claimed; i++)
        buffer[i] = value->data[2 + i];
}

static __attribute__((noinline)) bool
is_for_sibling(const Session *session, const Exchange *exchange, const Payload *echo) {
    for (const Exchange *other = session->exchanges; other < session->exchanges + session->count;
         other++)
        // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): this is the planted fault.
        if (other != exchange && other->stage == OPENED && echo->size == BLOCK_SIZE &&
            memcmp(echo->data, other->challenge, BLOCK_SIZE) == 0)
            return true;
    return false;
}

/* Returns false to refuse the packet. */
static bool take_risks(const Server *server, const Session *session, const Exchange *exchange) {
    const Packet *packet = &server->packet;
    const Payload *name = packet_find(packet, NAME);
    const Payload *value = packet_find(packet, VALUE);
    if (packet->verb == OPEN && name)
        keep_name(server, name);
    if (packet->verb != STORE || exchange->stage != OPENED)
        return true;
    if (value && value->size >= 2)
        keep_value(server, value);
    return !is_for_sibling(session, exchange, packet_find(packet, ECHO));
}

static const struct {
    Stage from, to;
    unsigned needs[2];
    bool main_only;
} verbs[] = {
    [AUTH] = {CHALLENGED, READY, {ECHO, NAME}, true},
    [OPEN] = {READY, OPENED, {NAME, HASH}, false},
    [STORE] = {OPENED, STORED, {ECHO, HASH}, false},
    [COMMIT] = {STORED, READY, {TOKEN, HASH}, false},
    [QUERY] = {READY, READY, {HASH, HASH}, false},
    [BYE] = {READY, CLOSED, {HASH, HASH}, true},
};

static bool is_allowed(const Packet *packet, const Session *session, const Exchange *exchange) {
    Stage stage = exchange->stage == UNUSED ? session->exchanges[0].stage : exchange->stage;
    return packet->verb >= AUTH && packet->verb <= BYE && stage == verbs[packet->verb].from &&
           (packet->id == 0 || !verbs[packet->verb].main_only) &&
           packet_find(packet, verbs[packet->verb].needs[0]) &&
           packet_find(packet, verbs[packet->verb].needs[1]) &&
           all_are_sound(packet, session, exchange);
}

/* Each STORE uses up the token. The new one goes out unasked, in the main exchange. */
static void answer(const Server *server, Session *session, Exchange *exchange) {
    unsigned verb = server->packet.verb;
    Payload token = {TOKEN, session->token, sizeof session->token};
    Payload challenge = {NONCE, exchange->challenge, BLOCK_SIZE};
    if (verb == AUTH || verb == STORE)
        fill_randomly(session->token, sizeof session->token);
    if (verb == OPEN)
        fill_randomly(exchange->challenge, BLOCK_SIZE);
    if (verb == STORE && exchange->id != 0)
        send_packet(server,
                    (Heading){session->cookie, ROTATE, 0, session->key, session->exchanges[0].iv},
                    &token, 1);
    send_packet(server,
                (Heading){session->cookie, ACCEPT, exchange->id, session->key, exchange->iv},
                verb == AUTH ? &token : &challenge, verb == AUTH || verb == OPEN);
    if (verb == AUTH)
        memcpy(session->seed, exchange->iv, BLOCK_SIZE);
}

/* A new exchange lies just past the others, until its first packet is accepted. */
static Exchange *find_exchange(Session *session, uint32_t id) {
    for (size_t i = 0; i < session->count; i++)
        if (session->exchanges[i].id == id)
            return &session->exchanges[i];
    if (session->count == MOST_EXCHANGES)
        return NULL;
    Exchange *exchange = &session->exchanges[session->count];
    *exchange = (Exchange){.id = id};
    first_iv(session->seed, id, exchange->iv);
    return exchange;
}

static void take_sealed(Server *server, Session *session) {
    Packet *packet = &server->packet;
    Exchange *exchange = find_exchange(session, packet->id);
    if (!exchange || !packet_read_body(packet, server->wire, session->key, exchange->iv) ||
        !packet_is_authentic(packet, session->key))
        return;
    if ((faulty && !take_risks(server, session, exchange)) ||
        !is_allowed(packet, session, exchange)) {
        if (packet->verb != COMMIT)
            refuse(server);
        return;
    }
    session->count += exchange->stage == UNUSED;
    exchange->stage = verbs[packet->verb].to;
    memcpy(exchange->iv, server->wire + packet->length - BLOCK_SIZE, BLOCK_SIZE);
    if (packet->verb != COMMIT)
        answer(server, session, exchange);
}

static void take_datagram(Server *server, size_t size) {
    Packet *packet = &server->packet;
    if (!packet_read_header(packet, server->wire, size) || packet->version != 1)
        return;
    Session *session = NULL;
    for (size_t i = 0; i < MOST_SESSIONS; i++)
        if (server->sessions[i].count > 0 &&
            memcmp(server->sessions[i].cookie, packet->cookie, COOKIE_SIZE) == 0)
            session = &server->sessions[i];
    if (packet->verb == HELLO)
        take_hello(server, session != NULL);
    else if (session && packet->sealed)
        take_sealed(server, session);
}

static void record(const Server *server, size_t size) {
    for (size_t i = 0; i < size; i++)
        fprintf(server->record, "%02x", server->wire[i]);
    fputc('\n', server->record);
    fflush(server->record);
}

static int listen_on(const char *host, const char *port) {
    struct addrinfo hints = {.ai_flags = AI_NUMERICHOST, .ai_socktype = SOCK_DGRAM};
    struct addrinfo *address = NULL;
    if (getaddrinfo(host, port, &hints, &address) != 0)
        errx(EXIT_FAILURE, "%s port %s is not an address", host, port);
    int fd = socket(address->ai_family, SOCK_DGRAM, 0);
    if (fd < 0 || bind(fd, address->ai_addr, address->ai_addrlen) != 0)
        err(EXIT_FAILURE, "cannot listen on %s port %s", host, port);
    freeaddrinfo(address);
    return fd;
}

static void configure(Server *server, int argc, char **argv) {
    if (argc < 4)
        errx(EXIT_FAILURE, "usage: %s ADDRESS PORT PSK_FILE [--twice] [--record FILE]", argv[0]);
    FILE *psk = fopen(argv[3], "r");
    if (!psk || !fgets(server->psk, sizeof server->psk, psk))
        err(EXIT_FAILURE, "cannot read %s", argv[3]);
    fclose(psk);
    for (int i = 4; i < argc; i++) {
        if (strcmp(argv[i], "--twice") == 0)
            server->twice = true;
        else if (strcmp(argv[i], "--record") != 0 || ++i == argc ||
                 !(server->record = fopen(argv[i], "a")))
            errx(EXIT_FAILURE, "bad option, or a record that cannot be opened");
    }
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    uint8_t *pages = mmap(NULL, 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED || mprotect(pages, page, PROT_READ | PROT_WRITE) != 0)
        err(EXIT_FAILURE, "cannot map memory");
    server->guard = pages + page;
    server->socket = listen_on(argv[1], argv[2]);
}

int main(int argc, char **argv) {
    static Server server;
    configure(&server, argc, argv);
    for (;;) {
        server.peer_size = sizeof server.peer;
        ssize_t size = recvfrom(server.socket, server.wire, sizeof server.wire, 0,
                                (struct sockaddr *)&server.peer, &server.peer_size);
        if (size < 0)
            err(EXIT_FAILURE, "cannot receive");
        if (server.record)
            record(&server, (size_t)size);
        take_datagram(&server, (size_t)size);
    }
}
