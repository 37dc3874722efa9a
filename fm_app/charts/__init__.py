"""Data in, Plotly figure out. No Streamlit here, so notebooks draw the same pictures."""
