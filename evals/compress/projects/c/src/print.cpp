#include <iostream>
#include <map>
#include <memory>
#include <string>
#include <vector>

struct Job { std::string name; };

int main() {
    Job job{"backup"};
    std::cout << job << "\n";
    std::vector<std::unique_ptr<Job>> jobs;
    auto owned = std::make_unique<Job>();
    jobs.push_back(owned);
}
