import pytest

import segmentation as sg
from tests.helpers import HEADER, ROWS, codes, left_out, read, refuses, rfm, source

STATUS = "customer_id,order_id,order_date,amount,status\n"


def test_lines_of_one_order_are_one_purchase_on_its_first_day():
    assert rfm(HEADER + "A,1,2024-03-02,5\nA,1,2024-03-01,6\nA,,2024-01-01,1\nA,,2024-01-01,1\n") == {"A": (30, 3, 13)}


def test_money_is_summed_exactly():
    assert rfm(HEADER + "A,,2024-03-01,0.1\n" * 3 + "A,,2024-03-01,-0.3\n")["A"][2] == 0


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ("A,R,2024-03-25,-30,\n", (81, 1, 70)),
        ("A,1,2024-03-25,-30,refunded\n", (81, 1, 70)),
        ("A,1,2024-03-25,-100,\n", (None, 0, 0)),
        ("A,2,2024-02-01,50,refunded\n", (81, 1, 100)),
        ("A,2,2024-02-01,50,refunded\nA,2,2024-02-09,-50,refunded\n", (81, 1, 100)),
        ("A,2,2024-02-01,50,refunded\nA,R,2024-02-09,-50,refunded\n", (81, 1, 100)),
        ("A,,2024-02-01,50,refunded\nA,,2024-02-09,-50,\nA,,2024-02-09,-50,\n", (81, 1, 50)),
        ("A,2,2024-02-01,50,refunded\nA,R,2024-02-09,-30,\n", (81, 1, 70)),
        ("A,R,2024-02-09,30,Refund\n", (81, 1, 70)),
        ("A,2,2024-03-01,50,Partially refunded\n", (30, 2, 150)),
        ("A,2,2024-03-01,50,pending\n", (30, 2, 150)),
        ("A,2,2024-03-01,50,wc-cancelled\nA,2,2024-03-01,9,\n", (81, 1, 100)),
        *(
            (f"A,2,2024-03-01,50,{status}\n", (81, 1, 100))
            for status in ["Voided", "failed", "unpaid", "Storniert", "Annulée", "cancelado", "交易关闭"]
        ),
    ],
)
def test_refunds_and_statuses(rows, expected):
    assert rfm(STATUS + "B,9,2024-01-01,1,paid\nA,1,2024-01-10,100,paid\n" + rows)["A"] == expected


def test_the_user_decides_which_statuses_count():
    content = STATUS + "A,1,2024-01-10,100,paid\nB,2,2024-03-01,50,Pending\n"
    assert rfm(content, statuses={"pending": "void"})["B"] == (None, 0, 0)
    assert left_out(content, statuses={"pending": "void"}) == {"void": (1, 50)}


def test_the_as_of_date_is_the_last_row_in_use():
    content = STATUS + "A,1,2024-01-10,9,paid\nA,2,2024-02-01,9,failed\n,3,2024-03-01,9,paid\n"
    assert read(content, as_of=None).summary["as_of"] == "2024-01-10"


def test_a_date_window():
    assert rfm(HEADER + ROWS, as_of="2024-02-10", since="2024-02-01") == {"A": (None, 0, 0), "B": (7, 1, 80)}
    assert left_out(HEADER + ROWS, as_of="2024-02-10", since="2024-02-01") == {
        "after_as_of": (1, 15.5),
        "before_window": (1, 1234.5),
    }


def test_a_far_off_date_is_asked_about():
    with refuses("typing error.*--as-of 2024-03-20"):
        read(HEADER + ROWS + "C,4,2042-03-01,5\n", as_of=None)


def test_ids_come_back_as_written():
    ids = [
        '"=""007"""',
        "'007",
        "7",
        " NA ",
        "9007199254740993",
        "17850.0",
        "Ana@Example.com",
        "ana@example.com",
        "NULL",
    ]
    found = rfm(HEADER + "".join(f"{each},,2024-03-01,1\n" for each in ids))
    assert {name: orders for name, (_, orders, _) in found.items()} == {
        "007": 2,
        "7": 1,
        "NA": 1,
        "9007199254740993": 1,
        "17850.0": 1,
        "ana@example.com": 2,
    }


def test_ids_that_excel_rounded_are_refused():
    with refuses("rounded the IDs"):
        read(HEADER + "1.23457E+15,1,2024-03-01,1\n")


def test_guests_are_never_pooled():
    content = "customer_id,email,date,amount\n0,a@x.org,2024-03-01,1\n0,B@x.org,2024-03-01,2\n"
    content += "Guest,,2024-03-01,4\n,none,2024-03-01,8\n"
    assert rfm(content) == {"a@x.org": (30, 1, 1), "b@x.org": (30, 1, 2)}
    assert left_out(content) == {"no_customer": (2, 12)}


def test_customer_zero_can_be_real():
    assert "0" in rfm(HEADER + "0,1,2024-03-01,1\n1,2,2024-03-01,1\n")


def test_a_pooled_id_is_pointed_out_and_can_be_excluded():
    content = HEADER + "".join(f"{'99999' if n > 9 else f'C{n}'},{n},2024-03-01,5\n" for n in range(40))
    assert "pooled_id" in codes(read(content))
    assert left_out(content, exclude=["99999"]) == {"excluded": (30, 150)}


def test_currencies_are_never_added_up():
    content = "customer,date,amount,currency\nA,2024-03-01,10,usd\nA,2024-03-01,1500,JPY\nB,2024-03-01,900,JPY\n"
    with refuses("different currencies.*JPY .2 rows. and USD"):
        read(content)
    assert rfm(content, only_currency="USD") == {"A": (30, 1, 10)}
    assert rfm(content, rates={"USD": 1, "JPY": 0.01}) == {"A": (30, 2, 25), "B": (30, 1, 9)}
    with refuses("different currencies"):
        read(content.replace("currency", "Transaction Currency"))
    with refuses("different currencies"):
        read("customer,date,amount\nA,2024-03-01,$10\nA,2024-03-01,£10\n")


@pytest.mark.parametrize(
    ("columns", "first", "second", "spend"),
    [
        ("Qty Sold,Selling Price", "10,5.5", "4,5.5", 77),
        ("Amount,Unit Price", "2,50", "1,5.5", 105.5),
        ("Quantity,Price", "2,50", "-1,-50", 50),
        ("Quantity,Amount", "2,100", "-1,50", 50),
        ("Quantity,Unit Price,Final Amount", "2,50,90", "1,50,40", 130),
        ("Lifetime Value,Order Subtotal", "30,10", "30,20", 30),
        ("Amount,Currency,amount_usd", "100,USD,100", "5000,JPY,33", 133),
        ("Amount,Order Status,Payment Status", "50,Shipped,Paid", "70,Cancelled,Paid", 50),
        ("Amount,Status,Type", "100,Completed,Sale", "40,Completed,Refund", 60),
        ("Amount,Status do Pagamento", "50,Pago", "70,Não pago", 50),
        ("Amount,Returned", "50,No", "70,Yes", 50),
        ("Amount,Paid", "50,TRUE", "70,FALSE", 50),
        ("Amount,Card CVC Status", "50,pass", "70,fail", 120),
    ],
)
def test_which_columns_decide_the_money(columns, first, second, spend):
    assert rfm(f"Customer,Order Date,{columns}\nA,2024-03-01,{first}\nA,2024-03-02,{second}\n")["A"][2] == spend


def test_the_cashier_is_not_the_customer():
    assert set(rfm("User ID,Customer,Date,Amount\n1,A,2024-03-01,5\n1,B,2024-03-01,5\n")) == {"A", "B"}


def test_without_a_header_a_quantity_is_neither_customer_nor_order():
    rows = "".join(f"{n % 30 + 1:05} 2024030{n // 30 + 1} {n % 7 + 1} 2.50\n" for n in range(90))
    assert set(rfm(rows).values()) == {(28, 3, 7.5)}


def test_a_line_total_comes_before_quantity_times_price():
    assert rfm("Customer,Date,Quantity,Unit Price,Line Total\nA,2024-03-01,2,10,18\n")["A"][2] == 18
    assert rfm("Customer,Date,Quantity,Unit Price,Discount Amount\nA,2024-03-01,2,10,3\n")["A"][2] == 20


def test_an_order_total_on_every_line_counts_once():
    content = "customer,order,date,item,total\nA,1,2024-03-01,Mug,30\nA,1,2024-03-01,Cup,30\nB,2,2024-03-01,Mug,12\n"
    assert rfm(content)["A"] == (30, 1, 30)
    assert left_out(content) == {"repeated_total": (0, 30)}
    assert rfm(content, amount_per="line")["A"] == (30, 1, 60)


def test_equal_prices_are_not_taken_for_a_repeated_total():
    rows = "".join(f"A,{n},2024-03-01,{item},9.99\n" for n in range(5) for item in "xy")
    assert rfm("customer,order,date,item,amount\n" + rows)["A"] == (30, 5, 99.9)


def test_identical_lines_are_kept_and_noted():
    content = HEADER + "A,1,2024-03-01,5\n" * 2
    assert rfm(content) == {"A": (30, 1, 10)}
    assert "identical_lines" in codes(read(content))


def test_customer_details_come_from_the_latest_row_that_has_them():
    content = (
        "customer,date,amount,Email,Country,Product,Colour,Segment,segment\n"
        "A,2024-03-01,5,,Spain,Mug,red,Retail,x\nA,2024-01-01,5,Old@x.org,Peru,Mug,blue,Retail,x\n"
        "B,2024-01-01,5,b@x.org,,Cup,red,Trade,y\n"
    )
    details = read(content).customers.iloc[0, 4:].to_dict()
    assert details == {"Email": "old@x.org", "Country": "Spain", "Segment": "Retail", "segment_original": "x"}


@pytest.mark.parametrize(
    "header",
    [
        "Kundennummer,Bestell-Nr.,Lieferdatum,Bestelldatum,Menge,Einzelpreis",
        "N° client,N° de commande,Date de livraison,Date de commande,Quantité,Prix unitaire",
        "ID de cliente,Número de pedido,Fecha de envío,Fecha del pedido,Cantidad,Precio unitario",
        "Código do cliente,Nº do pedido,Data de entrega,Data do pedido,Quantidade,Preço unitário",
        "客户编号,订单号,发货日期,下单时间,数量,单价",
    ],
)
def test_headers_in_other_languages(header):
    assert rfm(f"{header}\nA,1,2024-03-09,2024-03-01,2,5\nA,1,2024-03-09,2024-03-01,1,3\n") == {"A": (30, 1, 13)}


SHOPS = {
    "Shopify": (
        "Name,Email,Financial Status,Paid at,Currency,Subtotal,Total,Created at,Lineitem "
        "quantity,Lineitem price,Cancelled at,Refunded Amount,Id\n"
        "#1,a@x.org,partially_refunded,,USD,26,30,2024-03-01 23:30:00 "
        "-0500,1,6,,10,71\n#1,a@x.org,,,,,,2024-03-01 23:30:00 -0500,2,10,,,\n"
        "#2,a@x.org,paid,,USD,5,9,2024-03-20 10:00:00 -0400,1,5,2024-03-21 10:00:00 -0400,0,72\n"
    ),
    "WooCommerce Analytics": (
        "Date,Order #,Status,Customer,Customer type,Items sold,Net Sales\n2024-03-01 "
        "10:00:00,1,completed,a@x.org,new,3,20\n"
    ),
    "WooCommerce": "order_number,created_at,status,total,total_refunded,customer_id,billing_email\n"
    "1,2024-03-01,completed,25,5,0,a@x.org\n",
    "Stripe": (
        "id,Created date (UTC),Amount,Amount Refunded,Currency,Captured,Converted Amount,Converted Amount "
        "Refunded,Converted Currency,Status,Customer ID,Customer Email\n"
        "ch_1,2024-03-01 08:00:00,3000,1000,jpy,true,30,10,usd,Paid,,a@x.org\nch_2,2024-03-09 "
        "08:00:00,7,0,eur,false,,,,Failed,cus_1,\n"
    ),
    "Square": (
        "Date,Gross Sales,Net Sales,Total Collected,Partial Refunds,Transaction ID,Event Type,Customer "
        "ID\n2024-03-01,$30,$22.50,$25,$2.50,t1,Payment,a@x.org\n2024-03-09,-$2.50,-$2.50,-$3,,t2,Refund,a@x.org\n"
    ),
    "Magento": (
        'ID,Purchase Date,Grand Total (Base),Grand Total (Purchased),Status,Customer Email,Total Refunded\n001,"Mar '
        '1, 2024 1:00:00 PM",$25.00,€22.00,Complete,a@x.org,$5.00\n'
    ),
    "Etsy": (
        "Sale Date,Order ID,Buyer User ID,Order Value,Order Total,Adjusted Order "
        "Total,Buyer\n03/01/24,1,a@x.org,15,20,0.00,Ann\n"
    ),
    "Taobao": (
        '订单编号,买家会员名,买家实际支付金额,订单状态,订单创建时间,退款金额 \n"=""1""",a@x.org,25,交易成功,2024-03-01 '
        '10:00:00,5\n"=""2""",a@x.org,9,等待买家付款,2024-03-09 10:00:00,0\n'
    ),
}


@pytest.mark.parametrize("content", SHOPS.values(), ids=SHOPS)
def test_shop_exports(content):
    assert rfm(content)["a@x.org"] == (30, 1, 20)
    assert "preset" in codes(read(content))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("amazon-order-id\tpurchase-date\titem-price\n1\t2024-03-01\t5\n", "names no buyer"),
        ("order_id,order_date,amount\n1,2024-03-01,5\n", "--customer"),
        ("customer,order_id,amount\nA,1,5\nA,2,6\n", "--date"),
        ("customer,order_id,order_date,quantity\nA,1,2024-03-01,5\nA,2,2024-03-01,6\n", "--amount"),
    ],
)
def test_a_log_without_a_needed_column(content, message):
    with refuses(message):
        read(content)


def test_columns_can_be_named():
    content = "p,q,r,s\nA,2024-03-01,1.5,7.5\n"
    assert rfm(content, customer="p", date="q", amount="s") == {"A": (30, 1, 7.5)}
    with refuses("no column “z”.*“p”"):
        sg.rfm(source(content), customer="z")
