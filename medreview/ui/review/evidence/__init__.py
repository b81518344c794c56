"""The Evidence tab: a case's items, a card for each kind of them, and the decisions at its foot."""
