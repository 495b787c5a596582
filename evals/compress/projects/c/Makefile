CFLAGS = -std=c11 -O1 -Wall -Wextra -Isrc -D_POSIX_C_SOURCE=200809L -fno-common
PARTS = $(patsubst %.c,%.o,$(wildcard parts/*.c))

queue: src/main.o src/queue.o $(PARTS)
	$(CC) -o $@ $^
libparts.a: $(PARTS)
	ar rcs $@ $^
broken: $(PARTS) src/broken.o
