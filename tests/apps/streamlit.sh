#!/usr/bin/env bash
# Streamlit 1.10 (old) and 1.69 (new), both running one small order desk, with usage statistics off.
# Open /. There is no login. Orders last as long as the browser's session.
set -euo pipefail
source "$(dirname "$0")/common.sh"

if [[ $VERSION == old ]]; then
  app from_pypi streamlit==1.10.0 altair==4.2.2 protobuf==3.20.3 pandas==1.5.3 numpy==1.26.4 pyarrow==14.0.2 'setuptools<80'
else
  app from_pypi streamlit==1.69.0
fi

cat >desk.py <<'PY'
import pandas as pd
import streamlit as st

PRICES = {"Trail Mug": 12, "Camp Stove": 60, "Head Lamp": 25, "Rain Shell": 90}
SHIPPING = {"Standard": 0, "Express": 15}

st.set_page_config(page_title="Order desk")
if "orders" not in st.session_state:
    st.session_state.orders = [
        (1001, "Harbor Cafe", "North", "Trail Mug", 10, 120),
        (1002, "Summit Club", "South", "Camp Stove", 3, 180),
        (1003, "River School", "North", "Head Lamp", 8, 200),
        (1004, "Summit Club", "West", "Rain Shell", 5, 450),
        (1005, "Valley Hostel", "South", "Trail Mug", 4, 48),
    ]
orders = st.session_state.orders

page = st.sidebar.radio("Page", ["Dashboard", "New order", "Quote"])
st.title(page)

if page == "Dashboard":
    region = st.sidebar.selectbox("Region", ["All", "North", "South", "West"])
    search = st.text_input("Search customers")
    rows = pd.DataFrame(orders, columns=["Order", "Customer", "Region", "Product", "Units", "Total"])
    rows = rows[rows.Customer.str.contains(search, case=False, regex=False)]
    if region != "All":
        rows = rows[rows.Region == region]
    left, right = st.columns(2)
    left.metric("Orders", len(rows))
    right.metric("Revenue", f"${rows.Total.sum()}")
    st.table(rows)
    st.download_button("Export CSV", rows.to_csv(index=False), "orders.csv", "text/csv")
elif page == "New order":
    with st.form("order"):
        customer = st.text_input("Customer")
        product = st.selectbox("Product", list(PRICES))
        units = st.number_input("Quantity", 1, 99, 1)
        shipping = st.radio("Shipping", list(SHIPPING))
        wrap = st.checkbox("Gift wrap")
        placed = st.form_submit_button("Place order")
    if placed and not customer.strip():
        st.error("Enter the customer's name.")
    elif placed:
        total = PRICES[product] * units + SHIPPING[shipping] + 5 * wrap
        orders.append((1001 + len(orders), customer, "West", product, units, total))
        st.success(f"Order {orders[-1][0]} for {customer}: {units} x {product}, {shipping} shipping, total ${total}")
else:
    seats = st.number_input("Kits", 1, 50, 1)
    discount = st.slider("Discount (%)", 0, 50, 0, 5)
    with st.expander("Tax options"):
        taxed = st.checkbox("Add 20% VAT")
    st.metric("Quoted price", f"${seats * (100 - discount) * (1.2 if taxed else 1):.2f}")
PY
# Without a browser address, the old version asks an outside service for this machine's address.
exec "$DIR/bin/streamlit" run desk.py --server.address 127.0.0.1 --server.port "$PORT" --server.headless true \
  --browser.serverAddress 127.0.0.1 --browser.gatherUsageStats false --server.fileWatcherType none
