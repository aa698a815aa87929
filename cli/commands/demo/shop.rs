//! The repository in which the demo takes place.

use std::fs;

use syntaur_core::Result;
use syntaur_core::error::IoContext;
use syntaur_core::sys::files;

use super::terminal::Terminal;

pub const FOLDER: &str = "shop";
pub const PRICES: &str = "prices.toml";
pub const RECEIPT: &str = "receipt.txt";

const PLAN: &str = "\
# Checkout
## Add tax
Charge tax of 20%.
## Free shipping
Stop charging for shipping.
## Receipt
Show both on the receipt.
Depends on: Add tax, Free shipping
";

const FILES: [(&str, &str); 5] = [
    ("plan.md", PLAN),
    (PRICES, "shipping = 5\n"),
    (RECEIPT, "Total: {total}\n"),
    ("test.sh", "# Every line must set a price.\n! grep -v '^[a-z]* = [0-9.]*$' prices.toml\n"),
    (".syntaur/hooks.yaml", "before-complete:\n  - run: [sh, test.sh]\n"),
];

pub fn create(user: &Terminal) -> Result<()> {
    files::create_dirs(&user.dir.join(".syntaur"))?;
    for (name, text) in FILES {
        let path = user.dir.join(name);
        fs::write(&path, text).cannot("write", &path)?;
    }
    let line = "git init -q -b main --template= && git add -A && git commit -qm 'Open the shop' \
                && syntaur init && syntaur trust --yes";
    user.run_unseen(line, "").map(drop)
}
