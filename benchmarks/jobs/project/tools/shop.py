import os
from urllib.request import urlopen

from deskwork import tool


@tool
def refund(order_id: str) -> str:
    """Pay an order back."""
    with urlopen(f"{os.environ['OPENAI_BASE_URL']}/refunds", order_id.encode()) as paid:
        return paid.read().decode()
