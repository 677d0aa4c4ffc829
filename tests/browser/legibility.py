"""What of the text on view is too small, cut off, or broken in mid-word."""

SMALLEST_TYPE = 11  # pixels

_FAULTS = """smallest => {
    const faults = [];
    const walker = document.createTreeWalker(document.querySelector(".shell"), NodeFilter.SHOW_TEXT);
    const range = document.createRange();
    while (walker.nextNode()) {
        const text = walker.currentNode, holder = text.parentElement, words = text.data.trim();
        if (!words || !holder.checkVisibility({ opacityProperty: true, visibilityProperty: true })) continue;
        if (holder.closest(".visually-hidden, .skip")) continue;
        range.selectNodeContents(text);
        const box = range.getBoundingClientRect(), size = parseFloat(getComputedStyle(holder).fontSize);
        if (!box.width || !size) continue;
        const matrix = holder.getScreenCTM?.(), drawn = holder.getBoundingClientRect().width;
        const stretch = holder.offsetWidth > 30 ? drawn / holder.offsetWidth : 1;
        const scale = matrix ? Math.hypot(matrix.c, matrix.d) : stretch;
        const isTurned = holder.matches(".value-title, .tree-axis-title");
        if (size * (isTurned ? 1 : scale) < smallest - 0.3) faults.push(`${size * scale}px: ${words}`);
        const wrapped = range.getClientRects().length > 1 ? text.data : "";
        for (const word of wrapped.matchAll(/(?<!\\S)\\p{L}{2,12}(?!\\S)/gu)) {
            range.setStart(text, word.index);
            range.setEnd(text, word.index + word[0].length);
            if (range.getClientRects().length > 1) faults.push(`broken: ${word[0]}`);
        }
        // Up to what scrolls or pans, nothing may cut it; and a card must hold its own words.
        for (let each = holder; each && !each.matches(".tree, .tree-headings"); each = each.parentElement) {
            const { overflowX, overflowY } = getComputedStyle(each);
            if (/auto|scroll/.test(overflowX + overflowY)) break;
            if (overflowX === "visible" && !each.matches(".card, .tile")) continue;
            const edge = each.getBoundingClientRect();
            const across = Math.max(edge.left - box.left, box.right - edge.right);
            const down = Math.max(edge.top - box.top, box.bottom - edge.bottom);
            if (across > 1 || down > size / 4) faults.push(`cut off: ${words}`);
        }
    }
    if (document.documentElement.scrollWidth > innerWidth) faults.push("the page is wider than the window");
    return [...new Set(faults)];
}"""
_CARDS_OUT_OF_VIEW = """cards => cards.filter(card => {
    const [own, map] = [card, card.closest(".tree")].map(each => each.getBoundingClientRect());
    return own.left < map.left || own.right > map.right || own.top < map.top || own.bottom > map.bottom;
}).map(card => card.dataset.name)"""
_TWO_FRAMES = "() => new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))"


def illegible(page):
    page.evaluate(_TWO_FRAMES)  # for whatever follows a change of size
    return page.evaluate(_FAULTS, SMALLEST_TYPE)


def cards_out_of_view(page):
    page.evaluate(_TWO_FRAMES)
    return page.locator(".card").evaluate_all(_CARDS_OUT_OF_VIEW)
