#include <algorithm>
#include <vector>

struct Job { int priority; };

int main() {
    std::vector<Job> jobs{{2}, {1}};
    std::sort(jobs.begin(), jobs.end());
}
