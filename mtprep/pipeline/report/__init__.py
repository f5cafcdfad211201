"""Result tables, and the self-contained HTML report that shows them."""
