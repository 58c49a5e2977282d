/* One SMTP conversation (RFC 5321). Mail is checked and then forgotten. */
#pragma once

/* Returns after QUIT or when the client goes. The caller closes the descriptor. */
void session_serve(int fd);
