#include "queue.h"

int main(int argc, char **argv) {
    struct queue queue = {0};
    queue_log("start");
    return queue_pop(&queue) + queue_peek(&queue);
}
