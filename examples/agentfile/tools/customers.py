from stepwell import Tool

CUSTOMERS = {"oslo": 17, "lima": 5}


@Tool(effect="read")
def count_customers(city: str) -> int:
    """Count the customers in a city."""
    return CUSTOMERS.get(city.lower(), 0)


@Tool
def send_notification(channel: str, message: str) -> str:
    """Send a message to a team's channel."""
    print(f"[{channel}] {message}")
    return "sent"
