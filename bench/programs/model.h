/* What makes a C++ unit's DWARF as large as an application's: the library's templates, over types of its own. */
#include <map>
#include <memory>
#include <string>
#include <vector>

namespace UNIT
{
struct Account {
	std::string owner;
	std::vector<double> payments;
};

double settle(std::map<std::string, std::shared_ptr<Account>> &ledger, const std::string &owner, double amount)
{
	auto &account = ledger[owner];
	if (!account)
		account = std::make_shared<Account>(Account{owner + std::to_string(ledger.size()), {}});
	account->payments.push_back(amount);
	return account->payments.front();
}
} // namespace UNIT
