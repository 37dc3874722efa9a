"""AppTest cannot run a file that ends in `st.App`, so it runs this one."""

from app import main

main()
