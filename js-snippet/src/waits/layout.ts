// What an element is to the user: unseen, a placeholder, or something beside the content.

/** How sure it is that the page is showing a placeholder. */
export const enum Placeholder {
  None,
  /** It may as well be there to stay, as an ellipsis or a pulsing dot can. */
  Possible,
  Certain,
}

const MAX_PLACEHOLDER_LENGTH = 100;
/** A header that is higher than this is the content, and a column that is lower is a button. */
const BAR_PX = 200;
const EDGE_PX = 40;

export const saysLittle = (element: Element): boolean => element.textContent.trim().length < MAX_PLACEHOLDER_LENGTH;

export const isHidden = (element: HTMLElement, style: CSSStyleDeclaration, box: DOMRect | false): unknown =>
  style.display == "none" ||
  ((style.opacity == "0" ||
    style.visibility == "hidden" ||
    (box &&
      (box.left >= innerWidth ||
        box.right < 0 ||
        // Folded up. The body and fixed boxes, which have no offset parent, often show content without a height.
        (!box.height && style.overflowY == "hidden" && element.offsetParent)))) &&
    // What fades or slides in is shown from the start of its animation.
    !element.getAnimations()[0]);

/** The page's main landmark, if the user is looking at it. */
export const findMain = (): Element | undefined =>
  [...document.querySelectorAll("main,[role=main]")].find((main) => {
    const box = main.getBoundingClientRect();
    return box.width && box.top < innerHeight / 2;
  });

/**
 * Whether it is part of the frame around the content: by its landmark, or as a narrow column at the window's edge.
 * A box with no width is no column: virtual lists overflow from one.
 */
export const isBeside = (element: Element, box: DOMRect, main?: Element): boolean =>
  element.matches("nav,aside,footer") ||
  (main && !main.contains(element)
    ? !element.contains(main)
    : box.height < BAR_PX
      ? !main && element.localName == "header"
      : box.width > 0 && box.width < innerWidth / 4 && (box.left < EDGE_PX || box.right > innerWidth - EDGE_PX));

/** A dialog, a banner or a toast. */
export const isOverlay = (element: Element, style: CSSStyleDeclaration, viewportShare: number): boolean =>
  element.matches("dialog,[role=dialog]") || (style.position == "fixed" && viewportShare < 0.5);

/** A splash screen: it hides all else and says little. */
export const isCover = (element: Element, style: CSSStyleDeclaration, viewportShare: number): boolean =>
  viewportShare > 0.9 &&
  style.position == "fixed" &&
  !(+style.zIndex < 0) &&
  style.backgroundColor.startsWith("rgb(") &&
  saysLittle(element);

/** By its markup or, whatever it is called, by an endless animation. */
export const placeholderElement = (element: Element, style: CSSStyleDeclaration): Placeholder =>
  element.matches("[aria-busy=true],[role=progressbar]:not([aria-valuenow])") ||
  (element.matches("[class*=spinner i],[class*=skeleton i]") &&
    element.getBoundingClientRect().height &&
    saysLittle(element))
    ? Placeholder.Certain
    : style.animationIterationCount == "infinite"
      ? Placeholder.Possible
      : Placeholder.None;

/** In any language, a short text that ends in an ellipsis may be one. */
export const placeholderText = (text: string): Placeholder =>
  /^loading(.{0,30}(…|\.\.\.))?$/i.test(text)
    ? Placeholder.Certain
    : /^.{0,30}(…|\.\.\.)$/.test(text)
      ? Placeholder.Possible
      : Placeholder.None;
