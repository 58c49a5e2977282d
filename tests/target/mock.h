/* A server that misbehaves on request. Each line or datagram names an action. */
#pragma once

/* Does what `line` asks, and replies on `fd`. A line that names no action is echoed. */
void mock_act(int fd, const char *line);
void mock_pause(long milliseconds);
